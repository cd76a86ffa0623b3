"""What recording programs put into the names of their files."""

import re
from datetime import datetime, timezone
from typing import NamedTuple

_STAMP = r"\d{8}_\d{6}"
_FREQ = r"(?P<freq>\d+)(?P<kilo>k)?Hz"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"gqrx_(?P<utc>{_STAMP})_(?P<freq>\d+)_(?P<rate>[1-9]\d*)_(?P<floats>fc)",
        rf"(?:SDRSharp|HDSDR)_(?:(?P<utc>{_STAMP})Z|{_STAMP})_{_FREQ}",
        # hackrf_transfer writes local time in spite of the Z, so its stamp is of no use.
        rf"HackRF_{_STAMP}Z_{_FREQ}",
    )
]
_AUDIO = re.compile(rf"Hz_AF\.wav$|gqrx_{_STAMP}_\d+\.wav$", re.IGNORECASE)


class NameFacts(NamedTuple):
    rate: float | None = None
    freq: float | None = None
    time: float | None = None
    format: str | None = None


def facts_in_name(name: str) -> NameFacts:
    """Read a gqrx, SDR#, HDSDR or HackRF file name. Any other name says nothing."""
    for pattern in _PATTERNS:
        if match := pattern.search(name):
            found = match.groupdict()
            return NameFacts(
                rate=float(found["rate"]) if found.get("rate") else None,
                freq=float(found["freq"]) * (1e3 if found.get("kilo") else 1),
                time=_posix_time(found.get("utc") or ""),
                format="cf32" if found.get("floats") else None,
            )
    return NameFacts()


def names_audio(name: str) -> bool:
    """Whether this is how those programs name demodulated sound, which may well be stereo."""
    return _AUDIO.search(name) is not None


def _posix_time(stamp: str) -> float | None:
    try:
        return datetime.strptime(stamp, "%Y%m%d_%H%M%S").replace(tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None
