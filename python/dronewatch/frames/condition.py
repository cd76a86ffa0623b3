"""Whether a frame could have shown a link: its samples may be dead, stuck, clipped or jammed."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.core.records import CLIPPING, JAMMED, NO_SIGNAL, STUCK, Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.jamming import FloorWatch, measure
from dronewatch.frames.samples import Samples, as_complex

LOOKED_AT = 512  # samples of each frame
HEAVY_CLIPPING = 0.1  # of the values. A clean tone has up to 0.08 at its peaks.
FEWEST_STEPS = 16  # a converter that uses fewer has too little gain, not too much
LONGEST_REPEAT = 1 << 18  # in samples; drivers' buffers are no longer
MARK = 8  # samples that are looked for again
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
        is_dead, is_stuck, is_clipped = _look_at(samples)
        if is_dead:
            return None if levels.any() else NO_SIGNAL
        if is_stuck or is_clipped:
            return STUCK if is_stuck else CLIPPING
        assert origin.rate_hz and origin.sample_start is not None
        reading, time = measure(levels, samples), origin.sample_start / origin.rate_hz
        return JAMMED if reading and self._floor(origin).is_jammed(reading, time) else None

    def _floor(self, origin: Origin) -> FloorWatch:
        tuning = origin.freq_hz, origin.rate_hz
        self._floors[tuning] = floor = self._floors.pop(tuning, None) or FloorWatch()
        if len(self._floors) > MOST_TUNINGS:
            del self._floors[next(iter(self._floors))]
        return floor


@compiled(nogil=True)
def _look_at(samples: Samples) -> tuple[bool, bool, bool]:
    """Whether they are dead, stuck, or clipped."""
    places = np.arange(0, len(samples), len(samples) // LOOKED_AT | 1)
    some = as_complex(samples[places])
    some = some[np.isfinite(some)]
    if not (some != 0).any():
        return True, False, False
    is_stuck, at_rails = _repeats(samples, places), 0
    for part in some.real, some.imag:
        is_stuck |= part.min() == part.max()
        # Values pile up at the rails, wherever the radio's scale has put those.
        at_rails += ((part == part.min()) | (part == part.max())).sum()
    sizes = np.abs(some.view(np.float32))
    is_coarse = sizes.min() == 0 and sizes.max() < FEWEST_STEPS * sizes[sizes > 0].min()
    return False, is_stuck, at_rails > HEAVY_CLIPPING * len(sizes) and not is_coarse


@compiled()
def _repeats(samples: Samples, places: NDArray[np.intp]) -> bool:
    """Whether the frame is one buffer over and over, which no stream with noise in it is.

    Every period has a multiple in the upper half of those that are looked for.
    """
    early = places[: len(places) // 4]
    rare = early[samples[early].argmax()]
    longest = min(LONGEST_REPEAT, len(samples) - rare - MARK - 1)
    mark, after = samples[rare : rare + MARK], samples[rare:]
    for period in range(longest // 2, longest + 1):
        if after[period] == mark[0] and (after[period : period + MARK] == mark).all():
            return (samples[places] == samples[places % period]).all()
    return False
