"""Stream samples from standard input or a named pipe, as they arrive."""

import fcntl
import os
import select
import sys
from contextlib import suppress
from io import FileIO

from dronewatch.recordings.decoding import Decoder, Layout
from dronewatch.recordings.recording import Capture, Chunks

PATIENCE_S = 0.1
# The most that Linux grants. Its usual 64 KiB hold under 2 ms of a radio at 20 MS/s.
PIPE_BYTES = 1 << 20


def read_pipe(source: str, layout: Layout, _capture: Capture) -> Chunks:
    decoder = Decoder(layout)
    buffer, held = decoder.buffer, 0
    with _open(source) as pipe:
        with suppress(OSError):  # it may be a file or a device
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        while True:
            readable, _, _ = select.select([pipe], [], [], PATIENCE_S)
            arrived = pipe.readinto(buffer[held:]) if readable else None
            if arrived == 0:
                return
            count, held = divmod(held + (arrived or 0), layout.stride)
            yield decoder.decode(count)
            # A read can end inside a sample, whose start must wait for the rest.
            used = count * layout.stride
            buffer[:held] = buffer[used : used + held]


def _open(source: str) -> FileIO:
    if source == "-":
        return FileIO(sys.stdin.fileno(), closefd=False)
    # A plain open would hang until the pipe has a writer.
    return FileIO(os.open(source, os.O_RDONLY | os.O_NONBLOCK))
