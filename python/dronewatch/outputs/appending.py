"""Add to a file so that a full disk leaves it as it was."""

import os
import stat
from io import FileIO
from select import select


def append_whole(file: FileIO, data: bytes) -> None:
    """All of it or, in a regular file, none."""
    unwritten = whole = memoryview(data)
    try:
        while unwritten := unwritten[file.write(unwritten) or 0 :]:
            select([], [file], [])  # another process may have made the pipe non-blocking
    except OSError:
        if len(unwritten) < len(whole) and is_regular(file):
            file.truncate(file.seek(len(unwritten) - len(whole), os.SEEK_CUR))
        raise


def is_regular(file: FileIO) -> bool:
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
