"""The chunks of a WAV, RF64 or Wave64 file, whose sizes need not be true.

libsndfile believes them, so it reads nothing of a recording that was never closed, and only the
remainder of one that is longer than 4 GiB.
"""

import os
import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from dronewatch.errors import DronewatchError

MOST_CHUNKS, MOST_BYTES = 1000, 2**16  # the second is of a chunk that describes the samples
WRAP = 2**32

_NAME = re.compile(rb"[ -~]{4}")


class Dialect(NamedTuple):
    first: int  # the byte of the first chunk
    header: struct.Struct  # a chunk's name and size
    counted: int  # bytes of its header that a chunk's size includes
    alignment: int


_RIFF = Dialect(12, struct.Struct("<4sI"), 0, 2)
_DIALECTS = {
    re.compile(rb"(RIFF|RF64|BW64).{4}WAVE", re.DOTALL): _RIFF,
    re.compile(rb"RIFX.{4}WAVE", re.DOTALL): _RIFF._replace(header=struct.Struct(">4sI")),
    re.compile(rb"riff.{20}wave", re.DOTALL): Dialect(40, struct.Struct("<4s12xQ"), 24, 8),
}


class Wave(NamedTuple):
    order: str  # of bytes, as struct writes it
    chunks: dict[bytes, bytes]  # all but the samples
    samples: range  # of bytes


def dialect_of(head: bytes) -> Dialect | None:
    return next((one for opening, one in _DIALECTS.items() if opening.match(head)), None)


def read_wave(file: BinaryIO) -> Wave:
    if (dialect := dialect_of(file.read(40))) is None:
        raise unreadable("it does not begin as one")
    chunks: dict[bytes, bytes] = {}
    for name, place in _chunks(file, dialect, dialect.first):
        if name == b"data":
            size = place.stop - place.start
            if len(long_sizes := chunks.get(b"ds64", b"")) >= 16:
                size = int.from_bytes(long_sizes[8:16], "little")
            samples, trailing = _true_end(file, dialect, place.start, size)
            chunks = {name: _body(file, place) for name, place in trailing} | chunks
            return Wave(dialect.header.format[0], chunks, samples)
        chunks[name] = _body(file, place)
    raise unreadable("it has no data chunk")


def unreadable(reason: str) -> DronewatchError:
    return DronewatchError(
        f"it is no readable WAV file ({reason}). "
        "Copy it again or, if it is bare samples, give it their suffix, such as .cs16."
    )


def _true_end(
    file: BinaryIO, dialect: Dialect, start: int, size: int
) -> tuple[range, list[tuple[bytes, range]]]:
    """The samples, and the chunks after them. A size counts if only chunks or a tag follow."""
    length = file.seek(0, os.SEEK_END)
    if start + size <= length:
        end = start + size + (length - start - size) // WRAP * WRAP
        after = end + -end % dialect.alignment
        trailing = list(_chunks(file, dialect, after))
        last = trailing[-1][1].stop if trailing else after
        file.seek(after)
        if 0 <= length - last + 1 <= dialect.alignment or file.read(3) in (b"ID3", b"TAG"):
            return range(start, end), trailing
    return range(start, length), []


def _chunks(file: BinaryIO, dialect: Dialect, at: int) -> Iterator[tuple[bytes, range]]:
    def walk(at: int) -> Iterator[tuple[bytes, range]]:
        length = file.seek(0, os.SEEK_END)
        while (start := at + dialect.header.size) <= length:
            file.seek(at)
            name, size = dialect.header.unpack(file.read(dialect.header.size))
            if not _NAME.fullmatch(name):
                return
            end = start + max(size - dialect.counted, 0)
            yield name, range(start, end)
            at = end + -end % dialect.alignment

    return islice(walk(at), MOST_CHUNKS)


def _body(file: BinaryIO, place: range) -> bytes:
    file.seek(place.start)
    return file.read(min(place.stop - place.start, MOST_BYTES))
