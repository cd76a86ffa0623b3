"""Files from GNU Radio's File Meta Sink, with inline or detached headers."""

import os
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

from dronewatch.core.records import is_utc
from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.gnuradio_header import FIXED_BYTES, Header, is_header, read_header
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.probing import probe, settle_type
from dronewatch.recordings.recording import Capture, Recording
from dronewatch.recordings.sample_types import FORMATS, real_valued
from dronewatch.recordings.stored import Extent, StoredSamples

DETACHED = ".hdr"

# By gr_file_types: byte, short, int, float and double.
_FORMATS = {0: "cs8", 1: "cs16", 2: "cs32", 5: "cf32", 6: "cf64"}

_UNSET_RATE = 1.0  # the sink's default


def has_gnuradio_headers(path: Path, head: bytes) -> bool:
    detached = Path(f"{path}{DETACHED}")
    if not detached.is_file():
        return is_header(head)
    with detached.open("rb") as file:
        return is_header(file.read(FIXED_BYTES)) or is_header(head)


def open_gnuradio(source: str, path: Path, head: bytes, hints: Hints) -> Recording:
    segments = list(_segments(path, inline=is_header(head)))
    if not segments:
        raise DronewatchError("it holds no samples. Record or copy it again.")
    rates = {header.rate for header, _ in segments}
    if len(rates) > 1:
        raise DronewatchError(
            f"its sample rate changes, between {min(rates):.10g} and {max(rates):.10g}. "
            "Record each rate into a file of its own."
        )
    first, data = segments[0][0], partial(path.open, "rb")
    rate = hints.settle_rate(None if first.rate == _UNSET_RATE else first.rate)
    longest, at = max(segments, key=lambda segment: segment[0].data_bytes)
    stated = _component_type(first, hints)
    component = settle_type(source, stated, probe(data, at, longest.data_bytes), hints)
    layout = Layout(component, channel=hints.settle_channel(1))

    extents: list[Extent] = []
    start = 0
    for header, byte_start in segments:
        if header.data_bytes % layout.stride and len(extents) + 1 < len(segments):
            raise DronewatchError(
                "a segment ends between an I and its Q. Record it with an even segment size."
            )
        extents.append(Extent(start, header.data_bytes // layout.stride, byte_start))
        start += extents[-1].sample_count
    captures = _join([header for header, _ in segments], extents, rate, hints)
    samples = StoredSamples(data, layout, extents)
    return Recording(source, rate, captures, samples.read)


def _segments(path: Path, inline: bool) -> Iterator[tuple[Header, int]]:
    """Each header that has data, with its true length, and the byte at which that data starts."""
    size, end = path.stat().st_size, 0
    with (path if inline else Path(f"{path}{DETACHED}")).open("rb") as file:
        while header := read_header(file):
            start = file.tell() if inline else end
            following = os.pread(file.fileno(), FIXED_BYTES, file.tell())
            # The sink writes a length when its segment ends, so a killed one leaves the last at 0.
            unfinished = header.data_bytes == 0 and not is_header(following)
            end = size if unfinished else min(size, start + header.data_bytes)
            if end - start >= header.item_bytes:
                yield header._replace(data_bytes=end - start), start
            if inline:
                file.seek(end)


def _join(headers: list[Header], extents: list[Extent], rate: float, hints: Hints) -> list[Capture]:
    """Make one capture of segments that follow each other with no retune and no lost sample."""
    captures: list[Capture] = []
    previous, due = None, Fraction(0)
    for header, (start, count, _) in zip(headers, extents, strict=True):
        time = due if previous and _time_is_inherited(previous, header) else header.time
        if previous and header.freq == previous.freq and abs(time - due) < 0.5 / rate:
            last = captures.pop()
            captures.append(replace(last, sample_count=start + count - last.sample_start))
        else:
            utc = float(time) if is_utc(float(time)) else None
            captures.append(Capture(start, count, hints.settle_freq(header.freq, rate), utc))
        previous, due = header, time + count / Fraction(rate)
    return captures


def _time_is_inherited(previous: Header, header: Header) -> bool:
    """Whether the sink made this time from the last one, and did not get it from the radio.

    It counts on after a full segment, but repeats the old time when any other tag starts a new
    one. From there on its times lag behind the truth.
    """
    elapsed = (header.time - previous.time) * Fraction(previous.rate)
    return elapsed == 0 or abs(elapsed - previous.data_bytes // previous.item_bytes) < 0.5


def _component_type(header: Header, hints: Hints) -> np.dtype:
    name = _FORMATS.get(header.item_type)
    components = header.item_bytes / FORMATS[name].itemsize if name else 0
    if name is None or components not in ((2,) if header.is_complex else (1, 2)):
        raise DronewatchError(
            f"its items of {header.item_bytes} bytes are not single I/Q samples. "
            "Record a complex stream with a vector length of 1."
        )
    # Companion saves integer I/Q interleaved or as vectors of two, and marks neither as complex.
    if not header.is_complex and (hints.format is None or hints.component != FORMATS[name]):
        remedy = f"If they are I and Q in turn, give --format {name}."
        raise real_valued("its GNU Radio header says so", remedy)
    return FORMATS[name]
