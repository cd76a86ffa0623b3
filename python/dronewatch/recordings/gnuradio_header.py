"""One header of GNU Radio's File Meta Sink: a fixed PMT dictionary, then one of other tags."""

import math
import re
import struct
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

from dronewatch.errors import DronewatchError

FIXED_BYTES = 149

# A dictionary (a list of pairs before GNU Radio 3.9) whose first key is one of the header's.
_OPENING = re.compile(rb"[\x07\x09]\x07\x02\x00(\x04strt|\x05bytes|\x07(version|rx_rate|rx_time))")

# By PMT type tag: the struct format of an int32, a double, a uint64 and an int64.
_NUMBERS = {0x03: ">i", 0x04: ">d", 0x0B: ">Q", 0x0D: ">q"}
_TRUE, _FALSE, _TUPLE = 0x00, 0x01, 0x0C


class Header(NamedTuple):
    rate: float
    time: Fraction  # a float is too coarse to show one lost sample
    freq: float | None
    item_type: int
    item_bytes: int
    is_complex: bool
    data_bytes: int


def is_header(head: bytes) -> bool:
    return _OPENING.match(head) is not None


def read_header(file: BinaryIO) -> Header | None:
    """The header at the file's position, or None if the file ends before the header does."""
    position = file.tell()
    fixed = file.read(FIXED_BYTES)
    if len(fixed) < FIXED_BYTES:
        return None
    try:
        extra_bytes = _value(fixed, b"strt") - FIXED_BYTES
        if not 0 <= extra_bytes < 2**28:
            raise ValueError("implausible length")
        extras = file.read(extra_bytes)
        if len(extras) < extra_bytes:
            return None
        header = Header(
            rate=float(_value(fixed, b"rx_rate")),
            time=Fraction(_value(fixed, b"rx_time")),
            freq=float(_value(extras, b"rx_freq")) if _key(b"rx_freq") in extras else None,
            item_type=_value(fixed, b"type"),
            item_bytes=_value(fixed, b"size"),
            is_complex=_value(fixed, b"cplx"),
            data_bytes=_value(fixed, b"bytes"),
        )
        counts = header.item_bytes, header.data_bytes
        if not all(isinstance(one, int) for one in counts) or min(counts[0] - 1, counts[1]) < 0:
            raise ValueError("implausible size")
        if not math.isfinite(header.rate):
            raise ValueError("implausible rate")
        return header
    except (ValueError, TypeError, LookupError, OverflowError, struct.error) as error:
        raise DronewatchError(
            f"its GNU Radio header at byte {position} is damaged. Record or copy it again."
        ) from error


def _key(name: bytes) -> bytes:
    return b"\x07\x02" + len(name).to_bytes(2, "big") + name


def _value(dictionary: bytes, name: bytes) -> Any:
    """Look a key up by its bytes, which spares parsing whatever other tags were saved."""
    key = _key(name)
    at = dictionary.index(key) + len(key)
    tag = dictionary[at]
    if tag in (_TRUE, _FALSE):
        return tag == _TRUE
    if tag == _TUPLE:  # a time: after the tuple's length, whole seconds and a fraction
        return sum(map(Fraction, struct.unpack_from(">4xxQxd", dictionary, at + 1)))
    return struct.unpack_from(_NUMBERS[tag], dictionary, at + 1)[0]
