"""Run a program for each event."""

import logging
import os
import shlex
import shutil
import signal
import subprocess

from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.mqtt import PASSWORD_VARIABLE

log = logging.getLogger(__name__)

TIMEOUT = 30.0  # seconds, after which it is killed
STDERR = 2
SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", ">>"}


class Program(Output):
    """One at a time and in order, with the event's JSON on its standard input."""

    def __init__(self, command: str) -> None:
        try:
            self._words = [command] if shutil.which(command) else shlex.split(command)
        except ValueError as error:
            raise DronewatchError(f"Cannot read the command {command!r}: {error}.") from None
        self.name = self._words[0] if self._words else ""
        if not shutil.which(self.name):
            raise DronewatchError(
                f"There is no program {self.name!r} to run for events. Give its path, and make it"
                " executable."
            )
        for word in SHELL_WORDS.intersection(self._words):
            log.warning("No shell is used, so %s gets %s as an argument.", self.name, word)
        self._environment = {k: v for k, v in os.environ.items() if k != PASSWORD_VARIABLE}

    def send(self, batch: list[str]) -> None:
        while batch:
            self._run(batch[0])
            del batch[0]

    def _run(self, line: str) -> None:
        # Its output is not data. In a session of its own, Ctrl-C does not cut it short.
        with subprocess.Popen(
            self._words,
            stdin=subprocess.PIPE,
            stdout=STDERR,
            env=self._environment,
            start_new_session=True,
        ) as process:
            try:
                process.communicate(f"{line}\n".encode(), TIMEOUT)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                log.warning("%s took over %g s for an event, and was killed.", self.name, TIMEOUT)
        if process.returncode > 0:
            log.warning("%s ended with exit code %d for an event.", self.name, process.returncode)
