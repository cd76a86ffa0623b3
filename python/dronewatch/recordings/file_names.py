"""What recording programs put into the names of their files."""

import re
from datetime import datetime, timezone

from dronewatch.core.units import hertz
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.sample_types import SHORT_TYPES

_STAMP = r"\d{8}_\d{6}"
_NUMBER = r"\d+(?:[._,]\d+)?[kmg]?"  # URH writes its decimal point as an underscore
_FREQ = rf"(?P<freq>{_NUMBER})Hz"
_RATE = r"(?P<rate>[1-9]\d*)"
_FLOAT = r"\d\.\d+e\+\d\d"
_SDRPP = r"_\d\d-\d\d-\d\d_\d\d-\d\d-\d{4}"
_FLAGS = re.IGNORECASE | re.ASCII
_RECORDERS = [
    re.compile(pattern, _FLAGS)
    for pattern in (
        rf"gqrx_(?P<utc>{_STAMP})_(?P<freq>\d+)_{_RATE}_(?P<floats>fc)",
        rf"sigdigger_(?:(?P<utc>{_STAMP})Z_)?{_RATE}_(?P<freq>\d+)_(?P<floats>float32)_iq",
        rf"(?:SDRSharp|HDSDR|SDRuno|SDRconnect_IQ)_(?:(?P<utc>{_STAMP})Z|{_STAMP})_{_FREQ}",
        # hackrf_transfer writes local time in spite of the Z, so its stamp is of no use.
        rf"HackRF_{_STAMP}Z_{_FREQ}",
        rf"baseband_{_FREQ}{_SDRPP}",
        rf"\d\d-[a-z]{{3}}-\d{{4}} \d{{6}}\.\d{{3}} {_FREQ}",  # SDR Console
        rf"-f(?P<freq>{_FLOAT})-s(?P<rate>{_FLOAT})-t",  # osmocom_fft
        # URH, with its time or its bandwidth. The rest alone is as likely a person's.
        rf"-{_STAMP}-{_FREQ}-(?P<rate>{_NUMBER})Sps",
        rf"-{_FREQ}-(?P<rate>{_NUMBER})Sps-{_NUMBER}Hz",
        r"(?<![^_])g\d{3,}_(?P<freq>\d+(?:\.\d+)?M)_(?P<rate>\d+(?:\.\d+)?k)\.",  # rtl_433
        rf"(?<![^_-])(?P<rate>\d{{5,}})SPS_{_FREQ}",  # SatDump
        rf"(?<![^_-])(?P<freq>\d{{7,}})Hz_{_RATE}sps",  # gamutRF, RF Analyzer
    )
]
_AUDIO = re.compile(rf"Hz_AF\.wav$|gqrx_{_STAMP}_\d+\.wav$|audio_\d+Hz{_SDRPP}", _FLAGS)

# Not the 5 of 2_5Msps, which may be a fraction, nor of run_2_5Msps, where it is none.
_WORD = r"(?<![a-z\d.,])(?:(?<!\d[_-])\d+|(?<=\d{4}[_-])\d+|\d{5,}|\d+\.\d+)(?:e\d+)? ?"
_ANY_RATE = re.compile(rf"({_WORD}[km]?)sps(?![a-z])", _FLAGS)
# A lower one may be a bandwidth, and 2.4GHz is the name of a band.
_ANY_FREQ = re.compile(rf"(?!\d(?:\.\d)? ?g)({_WORD}[kmg]?)hz(?![a-z])", _FLAGS)
_LOWEST_CENTRE = 300e6
_TYPE_WORDS = {name for name in SHORT_TYPES if re.fullmatch(r"[a-z]{2}\d+", name)}


def facts_in_name(name: str) -> Facts:
    """Read a name that a known program made."""
    for pattern in _RECORDERS:
        if match := pattern.search(name):
            found = match.groupdict()
            return Facts(
                rate=_number(found["rate"]) if "rate" in found else None,
                freq=_number(found["freq"]),
                time=_posix_time(found.get("utc") or ""),
                format="cf32" if "floats" in found else None,
            )
    return Facts()


def words_in_name(name: str) -> Facts:
    """Read a name that a person made, as far as it can mean only one thing. Options outrank it."""
    rates = set(map(hertz, _ANY_RATE.findall(name)))
    # Without a rate beside it, 915MHz is as likely to name a band as a centre.
    freqs = {freq for freq in map(hertz, _ANY_FREQ.findall(name)) if freq >= _LOWEST_CENTRE}
    formats = _TYPE_WORDS.intersection(re.split(r"[\W_]", name.lower()))
    return Facts(
        rate=min(rates) if len(rates) == 1 else None,
        freq=min(freqs) if len(rates) == len(freqs) == 1 else None,
        format=min(formats) if len(formats) == 1 else None,
    )


def names_audio(name: str) -> bool:
    """Whether this is how those programs name demodulated sound, which may well be stereo."""
    return _AUDIO.search(name) is not None


def _number(text: str) -> float:
    return hertz(re.sub("[_,]", ".", text))


def _posix_time(stamp: str) -> float | None:
    try:
        return datetime.strptime(stamp, "%Y%m%d_%H%M%S").replace(tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None
