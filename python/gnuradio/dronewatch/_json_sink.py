from gnuradio.dronewatch._outbox_sink import OutboxSink
from gnuradio.dronewatch._status_line import ERASE

from dronewatch.outputs.line_file import LineFile
from dronewatch.outputs.text import json_line, readable_line
from dronewatch.recognition.pipeline import Record


class json_sink(OutboxSink):
    """Adds each message to a file as a line of JSON. With no file, it prints them."""

    def __init__(self, path: str = "", readable: bool = False) -> None:
        super().__init__(file := LineFile(path))
        self._file, self._line = file, readable_line if readable else json_line
        # On a terminal the cursor may be at the start of a status line.
        self._prefix = ERASE if readable and file.is_terminal else ""

    def encode(self, record: Record) -> str:
        return self._prefix + self._line(record)

    def send(self, item: str, live: bool) -> None:
        if live:
            super().send(item, live)
        else:
            self._file.send([item])  # waiting here holds the recording back, and loses nothing
