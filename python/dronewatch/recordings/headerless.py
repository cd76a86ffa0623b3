"""Bare samples, in a file or a pipe: only the name and the options describe them."""

from functools import partial
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.file_names import facts_in_name
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.pipes import read_pipe
from dronewatch.recordings.recording import Capture, Recording
from dronewatch.recordings.sample_types import FORMATS, SHORT_TYPES, USUAL_FORMATS, real_valued
from dronewatch.recordings.stored import Extent, StoredSamples

REAL_SUFFIXES = {"f32", "f64", "s16", "s8", "u8"}


def open_headerless(source: str, path: Path, hints: Hints) -> Recording:
    layout, rate, freq, time = _describe(path, hints)
    count = path.stat().st_size // layout.stride
    samples = StoredSamples(partial(path.open, "rb"), layout, [Extent(0, count, 0)])
    return Recording(source, rate, [Capture(0, count, freq, time)], samples.read)


def open_pipe(source: str, hints: Hints) -> Recording:
    layout, rate, freq, time = _describe(Path(source), hints)
    captures = [Capture(0, None, freq, time)]
    return Recording(source, rate, captures, partial(read_pipe, source, layout))


def _describe(path: Path, hints: Hints) -> tuple[Layout, float, float | None, float | None]:
    """The layout, rate, centre frequency and start time."""
    facts = facts_in_name(path.name)
    suffix = path.suffix[1:].lower()
    format_name = suffix if suffix in SHORT_TYPES else facts.format or hints.format
    if format_name is None:
        if suffix in REAL_SUFFIXES:
            raise real_valued(f"going by the suffix {path.suffix}", "If it is I/Q, give --format.")
        rate_too = "" if facts.rate or hints.rate else ", and the sample rate with --rate"
        raise DronewatchError(
            f"it does not say its sample type. Give it with --format ({USUAL_FORMATS}){rate_too}."
        )
    layout = Layout(FORMATS[format_name.lower()], channel=hints.settle_channel(1))
    return layout, hints.settle_rate(facts.rate), hints.settle_freq(facts.freq), facts.time
