"""Lines of text to a file or to standard output."""

from io import FileIO
from select import select

from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.text import ERASE, json_line, readable_line

STDOUT = 1


class LineFile(Output):
    """Unbuffered, so that the file is whole after every line however the process ends."""

    def __init__(self, path: str, readable: bool = False) -> None:
        self.name = path or "standard output"
        try:
            # Not sys.stdout: a thread that is stuck in it would keep Python from ending.
            self._file = FileIO(path, "a") if path else FileIO(STDOUT, "w", closefd=False)
        except OSError as error:
            raise self._unwritable(error) from error
        self._line = readable_line if readable else json_line
        # On a terminal the cursor may be at the start of a status line.
        self._prefix = ERASE if readable and self._file.isatty() else ""

    def encode(self, message: Json) -> str:
        return self._prefix + self._line(message)

    def send(self, batch: list[str]) -> None:
        try:
            for line in batch:
                self._write(f"{line}\n".encode())
        except OSError as error:
            raise self._unwritable(error) from error

    def _write(self, data: bytes) -> None:
        while data := data[self._file.write(data) or 0 :]:
            select([], [self._file], [])  # another process may have made the pipe non-blocking

    def _unwritable(self, error: OSError) -> DronewatchError:
        return DronewatchError(
            f"Cannot write to {self.name}: {error.strerror}. Mend that, or write somewhere else."
        )
