"""Lines of text to a file or to standard output."""

import json
import logging
import os
from contextlib import suppress
from io import FileIO
from pathlib import Path

from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.appending import append_whole, is_regular
from dronewatch.outputs.base import Output
from dronewatch.outputs.text import ERASE, json_line, readable_line

log = logging.getLogger(__name__)

STDOUT = 1
FRAMES_MB = 1000.0  # the cap on the frame records of `watch`
OLDER = ".old"  # not ".1", which is logrotate's
LONGEST_LINE = 1 << 22


class LineFile(Output):
    """Unbuffered, so that the file is whole after every line however the process ends.

    A file is added to, and made again if it is moved away. With `max_mb` it becomes PATH.old at
    half that size, so that the two stay within it. 0 is no cap.
    """

    def __init__(self, path: str, readable: bool = False, max_mb: float = 0.0) -> None:
        if not max_mb >= 0:
            raise DronewatchError(f"A file's cap cannot be {max_mb:g} MB. Give 0 for no cap.")
        self.name, self._path = path or "standard output", Path(path).absolute()
        self._max_mb = max_mb
        try:
            # Not sys.stdout: a thread that is stuck in it would keep Python from ending.
            self._file = _open(self._path) if path else FileIO(STDOUT, "w", closefd=False)
        except OSError as error:
            raise self._unwritable(error) from error
        self._rotates = bool(path) and is_regular(self._file)
        self._line = readable_line if readable else json_line
        # On a terminal the cursor may be at the start of a status line.
        self._prefix = ERASE if readable and self._file.isatty() else ""

    def encode(self, message: Json) -> str:
        return self._prefix + self._line(message)

    def send(self, batch: list[str]) -> None:
        try:
            for line in batch:
                data = f"{line}\n".encode()
                if self._rotates:
                    self._rotate(len(data))
                append_whole(self._file, data)
        except OSError as error:
            raise self._unwritable(error) from error

    def _rotate(self, coming: int) -> None:
        if self._has_moved():
            self._reopen()
        size = os.fstat(self._file.fileno()).st_size
        if self._max_mb and size and size + coming > self._max_mb * 1e6 / 2:
            full = self._path.resolve()
            older = full.replace(f"{full}{OLDER}")
            self._reopen()
            log.info("%s is at half its cap of %g MB, and is now %s.", full, self._max_mb, older)

    def _has_moved(self) -> bool:
        with suppress(FileNotFoundError):
            return not os.path.samestat(self._path.stat(), os.fstat(self._file.fileno()))
        return True

    def _reopen(self) -> None:
        old, self._file = self._file, _open(self._path)
        old.close()

    def _unwritable(self, error: OSError) -> DronewatchError:
        return DronewatchError(
            f"Cannot write to {self.name}: {error.strerror}. Mend that, or write somewhere else."
        )


def _open(path: Path) -> FileIO:
    """At the start of a line. What a power cut has left of a record goes, and other text stays."""
    file = FileIO(path, "a")
    if is_regular(file) and (size := file.tell()):
        with path.open("rb") as text:
            text.seek(max(size - LONGEST_LINE, 0))
            unended = text.read().rpartition(b"\n")[2]
        if _is_torn(unended):
            file.truncate(size - len(unended))
        elif unended:
            append_whole(file, b"\n")
    return file


def _is_torn(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(line)
        return False
    return line.startswith(b"{") and len(line) < LONGEST_LINE
