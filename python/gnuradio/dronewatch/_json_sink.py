import sys
from pathlib import Path
from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.errors import DronewatchError
from dronewatch.lines import json_line, readable_line


class json_sink(MessageBlock):
    """Adds each message to a file as a line of JSON. With no file, it prints them."""

    def __init__(self, path: str = "", readable: bool = False) -> None:
        super().__init__("in", "`detections` or `events`")
        self._file = Path(path).open("a", encoding="utf-8") if path else sys.stdout  # noqa: SIM115
        self._line = readable_line if readable else json_line

    def receive(self, message: Any) -> None:
        try:
            line = self._line(record_from_pmt(message))
        except (KeyError, TypeError, ValueError) as error:
            raise self.malformed(message) from error
        try:
            print(line, file=self._file, flush=True)
        except OSError as error:
            raise DronewatchError(
                f"Cannot write to {self._file.name}: {error.strerror}."
            ) from error
