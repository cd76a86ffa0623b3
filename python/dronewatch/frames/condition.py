"""Whether a frame could have shown a link: its samples may be dead, stuck, clipped or jammed."""

import math
from dataclasses import replace

import numpy as np

from dronewatch.core.compiled import compiled
from dronewatch.core.records import CLIPPING, JAMMED, MASKED, NO_SIGNAL, STUCK, Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.jamming import FloorWatch, measure
from dronewatch.frames.samples import Samples, unpack

LOOKED_AT = 512  # samples of each frame
HEAVY_CLIPPING = 0.1  # of the values. A clean tone has up to 0.08 at its peaks.
FEWEST_STEPS = 16  # a converter that uses fewer has too little gain, not too much
LONGEST_REPEAT = 1 << 18  # in samples; drivers' buffers are no longer
SEARCHED_TOGETHER = 512  # periods
MOSTLY_ZERO = 0.75  # of a radio's samples, where its driver fills what it has lost
MOST_TUNINGS = 1024


class Condition:
    """Gives the frames of one stream their `fault`. Each input and tuning has its own floor."""

    def __init__(self) -> None:
        self._last = Origin(None, 0, 0)
        self._floors: dict[tuple[float | None, float | None], FloorWatch] = {}
        self._gathered: list[Samples] = []
        self._repeats = False

    def mark(self, frame: Frame) -> Frame:
        origin, last = frame.origin, self._last
        if origin.source != last.source or (origin.sample_start or 0) <= (last.sample_start or 0):
            self._floors.clear()
        if origin.sample_start != (last.sample_start or 0) + (last.sample_count or 0):
            self._gathered, self._repeats = [], False
        self._last, fault = origin, self._judge(frame)
        if not fault:
            return frame
        rise_db = round(self._floor(origin).rise_db, 1) if fault in (JAMMED, MASKED) else None
        return frame._replace(origin=replace(origin, fault=fault, floor_rise_db=rise_db))

    def _judge(self, frame: Frame) -> str | None:
        origin, levels, samples = frame
        if samples is None:
            return None if levels.any() else NO_SIGNAL
        zeros, is_stuck, is_clipped = _look_at(samples)
        is_stuck |= self._repeats_over_frames(samples)
        # A recording can be a simulation with no noise.
        if (zeros == 1 and not levels.any()) or (zeros > MOSTLY_ZERO and origin.live):
            return NO_SIGNAL
        if zeros == 1:
            return None
        if is_stuck or is_clipped:
            return STUCK if is_stuck else CLIPPING
        assert origin.rate_hz and origin.sample_start is not None
        reading, time = measure(levels, samples), origin.sample_start / origin.rate_hz
        return self._floor(origin).fault(reading, samples, time) if reading else None

    def _repeats_over_frames(self, samples: Samples) -> bool:
        """At a low rate, a driver's buffer is longer than half a frame."""
        if len(samples) >= 2 * LONGEST_REPEAT:
            return False
        self._gathered.append(samples)
        if len(self._gathered) * len(samples) >= 2 * LONGEST_REPEAT:
            joined, self._gathered = np.concatenate(self._gathered), []
            self._repeats = _repeats(joined, len(joined) // LOOKED_AT | 1)
        return self._repeats

    def _floor(self, origin: Origin) -> FloorWatch:
        tuning = origin.freq_hz, origin.rate_hz
        self._floors[tuning] = floor = self._floors.pop(tuning, None) or FloorWatch()
        if len(self._floors) > MOST_TUNINGS:
            del self._floors[next(iter(self._floors))]
        return floor


@compiled(nogil=True)
def _look_at(samples: Samples) -> tuple[float, bool, bool]:
    """The share of them that is dead, and whether they are stuck, or clipped."""
    stride, count, least = len(samples) // LOOKED_AT | 1, 0, math.inf
    parts = np.empty((2, len(samples) // stride + 1), np.float32)
    for word in samples[::stride]:
        i, q = unpack(word)
        if math.isfinite(i) and math.isfinite(q):
            parts[0, count], parts[1, count], count = i, q, count + 1
    if count == 0:
        return 1.0, False, False
    is_stuck, has_zero, at_rails, most = False, False, 0, 0.0
    for part in parts[:, :count]:
        low, high = part.min(), part.max()
        is_stuck, most = is_stuck or low == high, max(most, -low, high)
        for value in part:
            # Values pile up at the rails, wherever the radio's scale has put those.
            at_rails += not low < value < high
            has_zero, least = has_zero or value == 0, min(least, abs(value) or math.inf)
    is_coarse = has_zero and most < FEWEST_STEPS * least
    is_clipped = at_rails > HEAVY_CLIPPING * 2 * count and not is_coarse
    zeros = np.sum((parts[0, :count] == 0) & (parts[1, :count] == 0)) / count
    return (
        0.0 if is_coarse and most > 0 else zeros,
        is_stuck or _repeats(samples, stride),
        is_clipped,
    )


@compiled()
def _repeats(samples: Samples, stride: int) -> bool:
    """Whether the frame is one buffer over and over, which no stream with noise in it is.

    Every period has a multiple in the upper half of those that are looked for.
    """
    rare = stride * int(samples[: len(samples) // 4 : stride].argmax())
    longest, after = min(LONGEST_REPEAT, len(samples) // 2), samples[rare:]
    for first in range(longest // 2, longest + 1, SEARCHED_TOGETHER):
        some = after[first : min(first + SEARCHED_TOGETHER, longest + 1)]
        if _holds(some, after[0]):
            for period in range(first, first + len(some)):
                if after[period] == after[0] and _has_period(samples, period, stride):
                    return True
    return False


@compiled()
def _holds(samples: Samples, word: np.uint32) -> bool:
    """With no early end, so that it looks at many at once."""
    found = False
    for index in range(len(samples)):
        found |= samples[index] == word
    return found


@compiled()
def _has_period(samples: Samples, period: int, stride: int) -> bool:
    for place in range(0, len(samples), stride):
        if samples[place] != samples[place % period]:
            return False
    return True
