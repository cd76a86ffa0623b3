"""Lines of text to a file or to standard output."""

from io import FileIO
from select import select

from dronewatch.errors import DronewatchError

STDOUT = 1


class LineFile:
    """Unbuffered, so that the file is whole after every line however the process ends."""

    def __init__(self, path: str) -> None:
        self.name = path or "standard output"
        try:
            # Not sys.stdout: a thread that is stuck in it would keep Python from ending.
            self._file = FileIO(path, "a") if path else FileIO(STDOUT, "w", closefd=False)
        except OSError as error:
            raise self._unwritable(error) from error
        self.is_terminal = self._file.isatty()

    def send(self, batch: list[str]) -> None:
        try:
            for line in batch:
                self._write(f"{line}\n".encode())
        except OSError as error:
            raise self._unwritable(error) from error

    def close(self) -> None:
        """The file stays open, because a flowgraph can be started again."""

    def _write(self, data: bytes) -> None:
        while data := data[self._file.write(data) or 0 :]:
            select([], [self._file], [])  # another process may have made the pipe non-blocking

    def _unwritable(self, error: OSError) -> DronewatchError:
        return DronewatchError(
            f"Cannot write to {self.name}: {error.strerror}. Mend that, or write somewhere else."
        )
