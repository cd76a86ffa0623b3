"""Run a program for each event."""

import logging
import os
import shlex
import shutil
import signal
import subprocess

from dronewatch.core.parallel import cause_of_exit
from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.mqtt_login import PASSWORD_VARIABLE
from dronewatch.outputs.text import json_line

log = logging.getLogger(__name__)

TIMEOUT = 30.0  # seconds, after which it is killed
STDERR = 2
SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", ">>"}


class Program(Output):
    """One at a time and in order, with the event's JSON on its standard input."""

    patience, outlasts_a_stop = TIMEOUT + 1, True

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

    def encode(self, message: Json) -> Json:
        return message

    def send(self, batch: list[Json]) -> None:
        while batch:
            event, *later = batch
            # Or a slow program would fall ever further behind, and a new alarm wait for hours.
            if event["event"] != "updated" or all(one["id"] != event["id"] for one in later):
                self._run(event)
            del batch[0]

    def _run(self, event: Json) -> None:
        try:
            code = self._exit_code(f"{json_line(event)}\n".encode())
        except subprocess.TimeoutExpired:
            log.warning("%s took over %g s for an event, and was killed.", self.name, TIMEOUT)
        except OSError as error:
            log.warning("Cannot run %s: %s. A script must start with #!", self.name, error.strerror)
        else:
            if code:
                log.warning("%s failed for an event: %s", self.name, cause_of_exit(code))

    def _exit_code(self, line: bytes) -> int:
        # Its output is not data. In a session of its own, Ctrl-C does not cut it short.
        with subprocess.Popen(
            self._words,
            stdin=subprocess.PIPE,
            stdout=STDERR,
            env=self._environment,
            start_new_session=True,
        ) as process:
            try:
                process.communicate(line, TIMEOUT)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        return process.returncode
