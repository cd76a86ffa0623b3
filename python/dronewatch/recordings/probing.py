"""Look at some of an input's bytes before they are taken for samples of a type."""

import logging

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.plausibility import PROBE_BYTES, likelier_type
from dronewatch.recordings.sample_types import format_name
from dronewatch.recordings.stored import Opener

log = logging.getLogger(__name__)

PLACES = 8
SEARCHED_BYTES = 2**24  # to seek in an archive is to decompress it


def probe(data: Opener, start: int, size: int) -> bytes:
    """From several places, because a recording may begin with silence."""
    piece = PROBE_BYTES // PLACES
    step = max(piece, min(size, SEARCHED_BYTES) // PLACES // 16 * 16)
    pieces = []
    with data() as file:
        for offset in range(0, size, step)[:PLACES]:
            file.seek(start + offset)
            pieces.append(file.read(min(piece, size - offset)))
    return b"".join(pieces)


def settle_type(source: str, stated: np.dtype, probed: bytes, hints: Hints) -> np.dtype:
    """The type that an input states, unless its values speak against that and for --format."""
    given = hints.component
    if given is None or given == stated:
        check_type(stated, probed)
        return stated
    if not likelier_type(probed, stated):
        # Its values may contradict the option as well, which was then meant for other files.
        if stated.kind != "V" and not likelier_type(probed, given):
            name = format_name(stated)
            log.warning("%s is read as the %s that it states, not as --format says.", source, name)
        return stated
    check_type(given, probed)
    log.warning("%s is not the %s that it states. --format wins.", source, format_name(stated))
    return given


def check_type(stated: np.dtype, probed: bytes) -> None:
    if likely := likelier_type(probed, stated):
        name = format_name(likely)
        raise DronewatchError(
            f"its values do not fit the sample type {format_name(stated)}, and look like {name}. "
            f"Give --format {name}."
        )
