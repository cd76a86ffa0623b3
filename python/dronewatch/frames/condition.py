"""Whether a frame could have shown a link: its samples may be dead, stuck, clipped or jammed."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.records import CLIPPING, JAMMED, NO_SIGNAL, STUCK, Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.jamming import FloorWatch, as_complex, measure
from dronewatch.frames.samples import Samples

LOOKED_AT = 512  # samples of each frame
HEAVY_CLIPPING = 0.1  # of the values. A clean tone has up to 0.08 at its peaks.
FEWEST_STEPS = 16  # a converter that uses fewer has too little gain, not too much
LONGEST_REPEAT = 1 << 18  # in samples; drivers' buffers are no longer
MOST_TRIED, MARK = 1024, 8  # places where it may repeat, and the samples compared at each
MOST_TUNINGS = 1024


class Condition:
    """Gives the frames of one stream their `fault`. Each input and tuning has its own floor."""

    def __init__(self) -> None:
        self._last = Origin(None, 0, 0)
        self._floors: dict[tuple[float | None, float | None], FloorWatch] = {}

    def mark(self, frame: Frame) -> Frame:
        origin, last = frame.origin, self._last
        if origin.source != last.source or (origin.sample_start or 0) <= (last.sample_start or 0):
            self._floors.clear()
        self._last, fault = origin, self._judge(frame)
        return frame._replace(origin=replace(origin, fault=fault)) if fault else frame

    def _judge(self, frame: Frame) -> str | None:
        origin, levels, samples = frame
        if samples is None:
            return None if levels.any() else NO_SIGNAL
        places = np.arange(0, len(samples), len(samples) // LOOKED_AT | 1)
        some = as_complex(samples[places])
        some = some[np.isfinite(some)]
        if not some.any():
            return None if levels.any() else NO_SIGNAL
        parts = np.stack([some.real, some.imag])
        lows, highs = parts.min(axis=1, keepdims=True), parts.max(axis=1, keepdims=True)
        if (lows == highs).any() or _repeats(samples, places):
            return STUCK
        # Values pile up at the rails, wherever the radio's scale has put those.
        at_rails = np.count_nonzero((parts == lows) | (parts == highs))
        if at_rails > HEAVY_CLIPPING * parts.size and not _is_coarse(parts):
            return CLIPPING
        assert origin.rate_hz and origin.sample_start is not None
        reading, time = measure(levels, samples), origin.sample_start / origin.rate_hz
        return JAMMED if reading and self._floor(origin).is_jammed(reading, time) else None

    def _floor(self, origin: Origin) -> FloorWatch:
        tuning = origin.freq_hz, origin.rate_hz
        self._floors[tuning] = floor = self._floors.pop(tuning, None) or FloorWatch()
        if len(self._floors) > MOST_TUNINGS:
            del self._floors[next(iter(self._floors))]
        return floor


def _repeats(samples: Samples, places: NDArray[np.intp]) -> bool:
    """Whether the frame is one buffer over and over, which no stream with noise in it is."""
    early = places[: len(places) // 4]
    rare = early[samples[early].argmax()]
    after = samples[rare + 1 : -MARK][:LONGEST_REPEAT]
    periods, mark = 1 + np.flatnonzero(after == samples[rare])[:MOST_TRIED], rare + np.arange(MARK)
    periods = periods[(samples[periods[:, None] + mark] == samples[mark]).all(axis=1)]
    return len(periods) > 0 and np.array_equal(samples[places], samples[places % periods[0]])


def _is_coarse(parts: NDArray[np.float32]) -> bool:
    sizes = np.abs(parts)
    return not sizes.all() and bool(sizes.max() < FEWEST_STEPS * sizes[sizes > 0].min())
