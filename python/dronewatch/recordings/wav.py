"""I/Q in a WAV file: left is I and right is Q."""

import logging
import re
import struct
from pathlib import Path

import numpy as np

from dronewatch.core.bands import PRESETS, Band
from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import INT24, Layout
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.file_names import facts_in_name, names_audio, words_in_name
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.recording import Recording
from dronewatch.recordings.riff import Wave, read_wave, unreadable
from dronewatch.recordings.sample_types import real_valued
from dronewatch.recordings.single_run import open_run

log = logging.getLogger(__name__)

WAV_SUFFIXES = (".wav", ".wave", ".rf64", ".w64")
WRAP, BAND_5_GHZ = 2**32, Band(5100e6, 6000e6)
FASTEST_DONGLE = 3.2e6  # samples a second. Such a radio cannot tune that high.

_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_TYPES = {_INTEGER: {1: "u1", 2: "i2", 3: INT24.str[1:], 4: "i4"}, _FLOAT: {4: "f4", 8: "f8"}}
_AUXI_CENTRE = slice(32, 36)  # after two times


def open_wav(source: str, path: Path, hints: Hints) -> Recording:
    with path.open("rb") as file:
        wave = read_wave(file)
    component, tracks, rate = _format(wave)
    if tracks % 2:
        raise real_valued(f"I and Q take two WAV channels, and it has {tracks}")
    if names_audio(path.name):
        raise real_valued("its name is that of demodulated audio", "If it is I/Q, rename it.")
    layout = Layout(component, tracks // 2, hints.settle_channel(tracks // 2))
    auxi = wave.chunks.get(b"auxi", b"")
    facts = Facts(rate or None).over(_console_facts(auxi)).over(facts_in_name(path.name))
    # This centre wraps at 4.29 GHz.
    centre = 0 if _is_xml(auxi) else int.from_bytes(auxi[_AUXI_CENTRE], "little")
    if likely := words_in_name(path.name).freq:  # it may be only the band's name
        unwrapped = centre + WRAP * max(round((likely - centre) / WRAP), 0)
        hints = hints.filled_from(Facts(freq=unwrapped if centre else likely))
    if centre and not (facts.freq or hints.freq):
        _check_wrap(source, centre, hints.settle_rate(facts.rate))
    hints = hints.filled_from(Facts(freq=centre or None))
    return open_run(source, path, wave.samples, layout, facts, hints)


def _check_wrap(source: str, centre: int, rate: float) -> None:
    """It is refused if the radio would then have seen any part of a band that drones mostly use."""
    unwrapped = centre + WRAP
    view = Band(unwrapped - rate / 2, unwrapped + rate / 2)
    if any(view.overlap(band) > 0 for band in PRESETS.values()):
        raise DronewatchError(
            f"its centre is stored in 32 bits, so it may be {centre / 1e6:g} MHz or"
            f" {unwrapped / 1e6:g} MHz. Give it with --freq."
        )
    if view.overlap(BAND_5_GHZ) > 0 and rate > FASTEST_DONGLE:
        log.warning(
            "%s is taken to be at %g MHz. Its centre is stored in 32 bits, so if it is at %g MHz,"
            " give --freq.",
            *(source, centre / 1e6, unwrapped / 1e6),
        )


def _format(wave: Wave) -> tuple[np.dtype, int, int]:
    """The type of a component, the number of WAV channels, and the rate."""
    form = wave.chunks.get(b"fmt ", b"")
    if len(form) < 16:
        raise unreadable("it has no format chunk")
    code, tracks, rate, bits = struct.unpack_from(f"{wave.order}HHI6xH", form)
    if code == _EXTENSIBLE and len(form) >= 28:
        (code,) = struct.unpack_from(f"{wave.order}I", form, 24)
    name = _TYPES.get(code, {}).get((bits + 7) // 8)
    if name is None or not tracks or (name, wave.order) == (INT24.str[1:], ">"):
        raise unreadable(f"{tracks} channels of {bits} bits in encoding {code} are no plain I/Q")
    return np.dtype(wave.order + name), tracks, rate


def _is_xml(auxi: bytes) -> bool:
    return b"<?xml" in auxi[:16].replace(b"\0", b"")


def _console_facts(auxi: bytes) -> Facts:
    """SDR Console fills the chunk with XML, in 8 or 16 bits."""
    found = dict(
        re.findall(rb'(RadioCenterFreq|UTCSeconds)="(\d{1,18})"', auxi.replace(b"\0", b""))
    )
    freq, time = (float(found.get(key, 0)) or None for key in (b"RadioCenterFreq", b"UTCSeconds"))
    return Facts(freq=freq, time=time)
