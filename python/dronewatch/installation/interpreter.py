"""Asking a Python, ours or another, in a process that is free to crash."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

from dronewatch.errors import DronewatchError


class Failure(DronewatchError):
    """The code did not run to its end. The message is the last line of the `output`."""

    def __init__(self, output: str) -> None:
        super().__init__(output.splitlines()[-1])
        self.output = output


@dataclass(frozen=True)
class Interpreter:
    command: tuple[str, ...] = (sys.executable,)

    def __str__(self) -> str:
        return " ".join(self.command)

    def ask(self, statements: str, answer: str = "None") -> Any:
        """Run `statements`, and return the value of the expression `answer`."""
        code = f"{statements}\nimport json; print(); print(json.dumps({answer}))"
        # The answer must hold for GRC started from a menu, without this shell's block path.
        environment = {key: value for key, value in os.environ.items() if key != "GRC_BLOCKS_PATH"}
        environment["ORT_DISABLE_TELEMETRY"] = "1"  # or importing onnxruntime reports to its maker
        try:
            done = subprocess.run(
                [*self.command, "-c", code],
                cwd="/",  # `-c` imports from the current folder
                env=environment,
                capture_output=True,
                text=True,
                timeout=120,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Failure(f"{self} does not run ({type(error).__name__})") from error
        if done.returncode:
            raise Failure(done.stderr.strip() or f"exit code {done.returncode}")
        return json.loads(done.stdout.splitlines()[-1])
