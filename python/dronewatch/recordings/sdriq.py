"""SDRangel's .sdriq files: a header of 32 bytes, then pairs of integers."""

import struct
import zlib
from pathlib import Path

import numpy as np

from dronewatch.core.records import LATEST_UTC
from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.recording import Recording
from dronewatch.recordings.single_run import open_run

SDRIQ = ".sdriq"

_HEADER = struct.Struct("<IQQI4xI")  # rate, centre, start, bits, and a checksum of the rest
_TYPES: dict[int, np.dtype] = {16: np.dtype("<i2"), 24: np.dtype("<i4")}


def is_sdriq(head: bytes) -> bool:
    if len(head) < _HEADER.size:
        return False
    *_, bits, checksum = _HEADER.unpack_from(head)
    return bits in _TYPES and checksum == zlib.crc32(head[: _HEADER.size - 4])


def open_sdriq(source: str, path: Path, head: bytes, hints: Hints) -> Recording:
    if not is_sdriq(head):
        raise DronewatchError(
            "its SDRangel header is damaged, or from before it had a checksum. "
            "Mend it with SDRangel's rescuesdriq."
        )
    rate, freq, start, bits, _ = _HEADER.unpack_from(head)
    # Before version 6.16.2 it counted seconds.
    facts = Facts(rate or None, freq, start / 1000 if start > LATEST_UTC else start or None)
    layout = Layout(_TYPES[bits], channel=hints.settle_channel(1), full_scale=2 ** (bits - 1))
    return open_run(source, path, range(_HEADER.size, path.stat().st_size), layout, facts, hints)
