"""A file that holds one run of samples, perhaps after a header."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.probing import probe, settle_type
from dronewatch.recordings.recording import Capture, Recording, plausible_time
from dronewatch.recordings.stored import Extent, StoredSamples


def open_run(
    source: str, path: Path, place: range, layout: Layout, facts: Facts, hints: Hints
) -> Recording:
    """`place` is the bytes of the samples. A file that was cut short is read as far as it goes."""
    data, size = (
        partial(path.open, "rb"),
        max(min(place.stop, path.stat().st_size) - place.start, 0),
    )
    component = settle_type(source, layout.component, probe(data, place.start, size), hints)
    if component != layout.component:
        layout = replace(layout, component=component, full_scale=None)
    count, rate = size // layout.stride, hints.settle_rate(facts.rate)
    capture = Capture(0, count, hints.settle_freq(facts.freq, rate), plausible_time(facts.time))
    samples = StoredSamples(data, layout, [Extent(0, count, place.start)])
    return Recording(source, rate, [capture], samples.read)
