"""What a link's sightings say of it, in Hz and seconds where they are known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter

from dronewatch.core.records import Json, is_utc
from dronewatch.core.units import megahertz
from dronewatch.frames.geometry import Geometry
from dronewatch.site.discoveries import KEPT_SIGHTINGS

# A burst that fills this much of its frame has no length of its own.
CONTINUOUS = 0.95


class Pixel(NamedTuple):
    seconds: float
    hz: float


class Fact(NamedTuple):
    name: str
    value: str
    detail: str = ""


def has_clock(sighting: Json) -> bool:
    return is_utc(sighting["time"])


def utc(time: float) -> datetime:
    return datetime.fromtimestamp(time, timezone.utc)


def comparable(heard: Sequence[Json]) -> list[Json]:
    """The most that fit on one pair of axes: an input can lack a rate, a centre or a clock."""
    alike = defaultdict(list)
    for one in heard:
        alike[bool(one["rate_hz"]), bool(one["freq_hz"]), has_clock(one)].append(one)
    return max(alike.values(), key=len, default=[])


def pixel_of(heard: Sequence[Json], geometry: Geometry) -> Pixel | None:
    """None for ready spectrograms. With no sighting left, it is the model's own."""
    rate, samples, rows, columns = geometry.rate, geometry.samples, geometry.rows, geometry.fft
    if heard:
        sizes = itemgetter("rate_hz", "sample_count", "rows", "columns")
        rate, samples, rows, columns = sizes(heard[0])
    return Pixel(samples / rate / rows, rate / columns) if rate else None


def count(heard: Sequence[Json]) -> str:
    more = " or more" if len(heard) >= KEPT_SIGHTINGS else ""
    return f"{len({one['frame'] for one in heard})} frames{more}"


def occasion(heard: Sequence[Json]) -> str:
    times, sources = [one["time"] for one in heard], {one["source"] for one in heard}
    where = f"of {len(sources)} inputs"
    if len(sources) == 1:
        where = f"of {heard[0]['source'] or 'a flowgraph'}"
    if not has_clock(heard[0]):
        return where
    first, last = (f"{utc(time):%Y-%m-%d %H:%M:%S}" for time in (min(times), max(times)))
    return f"{where}, from {first} to {last.removeprefix(first[:11])} UTC"


def band(heard: Sequence[Json]) -> Iterator[Fact]:
    if heard and heard[0]["rate_hz"]:
        # One burst that was wrongly given to it must not stretch the band.
        low = np.percentile([one["freq_low_hz"] for one in heard], 5)
        high = np.percentile([one["freq_high_hz"] for one in heard], 95)
        unit = "MHz" if heard[0]["freq_hz"] else "MHz from the centre"
        yield Fact("Band", megahertz(low, high), unit)


def bursts(heard: Sequence[Json], pixel: Pixel | None) -> Iterator[Fact]:
    seconds, hz = pixel or (None, None)
    yield _typical("Width", [one["burst_columns"] for one in heard], hz, "Hz", "columns")
    if np.median([one["burst_rows"] / one["rows"] for one in heard]) >= CONTINUOUS:
        yield Fact("Burst", "continuous", "or longer than a frame")
    else:
        yield _typical("Burst", [one["burst_rows"] for one in heard], seconds, "s", "rows")
    intervals = [one["interval_rows"] for one in heard if one["interval_rows"]]
    if 2 * len(intervals) >= len(heard):
        yield _typical("Repeats every", intervals, seconds, "s", "rows")
    else:
        yield Fact("Repeats every", "not seen", "within a frame")


def strength(heard: Sequence[Json]) -> Iterator[Fact]:
    if heard and heard[0]["rate_hz"]:
        low, middle, high = np.percentile([one["snr_db"] for one in heard], [10, 50, 90])
        yield Fact("SNR", f"{middle:.0f} dB", _spread(f"{low:.0f} dB", f"{high:.0f} dB"))


def _typical(name: str, pixels: list[float], size: float | None, unit: str, bare: str) -> Fact:
    def in_words(value: float) -> str:
        return EngFormatter(unit)(float(f"{value * size:.3g}")) if size else f"{value:.0f} {bare}"

    low, middle, high = map(in_words, np.percentile(pixels, [10, 50, 90]))
    return Fact(name, middle, _spread(low, high))


def _spread(low: str, high: str) -> str:
    return "steady" if low == high else f"{low} to {high}"
