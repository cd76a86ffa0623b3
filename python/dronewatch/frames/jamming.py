"""Notice a noise floor that jumps, and tell a jammer from more gain.

Traffic leaves pauses, so the floor is read in a frame's quietest moments. More gain lifts all that
stood above the floor along with it, and a jammer buries it.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.decibels import to_power
from dronewatch.frames.noise import Levels
from dronewatch.frames.samples import Samples, unpack

# A jump lifts all of the view's bands but these, or all that a narrow filter passes.
BANDS, SPARED = 8, 2
STOPPED_DB = 10.0  # under the middle
QUIET_ROWS = 4
# In dB. A rise is a jammer's from the first if the offset sinks, and from the second even if not.
RISE, JUMP = 7.0, 14.0
HYSTERESIS = 2.0
UNEVEN = 12.0  # a band that stands out this much holds a transmitter, and the rest its skirts
NOISE_PEAK, TELLING = 8.0, 6.0  # a peak tells something if a jammer would lower it this much
# The least DC offset that can be measured, against the noise, and what more gain leaves of it.
LEAST_OFFSET, KEPT = 0.04, 0.65
PATIENCE, FEWEST_FRAMES = 1.0, 2  # seconds of a risen floor, before it is judged
# In frames: the usual floor is the median of so many, and is worked out again after so many.
REMEMBERED, LATELY, REFRESH = 1024, 32, 64


class Reading(NamedTuple):
    floors: NDArray[np.float32]  # of each band, in dB on the samples' own scale
    peak: float  # in dB above the floor
    offset: complex  # the DC offset over the noise's amplitude

    @classmethod
    def median(cls, readings: Sequence["Reading"]) -> "Reading":
        floors, peaks, offsets = map(np.array, zip(*readings, strict=True))
        peak, real, imaginary = np.median([peaks, offsets.real, offsets.imag], axis=1)
        return cls(np.median(floors, axis=0), peak, complex(real, imaginary))

    def rise_from(self, before: "Reading") -> float:
        rises, middle = self.floors - before.floors, before.floors[BANDS // 2 - 1 : BANDS // 2 + 1]
        passed = rises[before.floors > middle.min() - STOPPED_DB]
        return float(max(np.sort(rises)[SPARED], passed.min()))

    def is_even(self, before: "Reading") -> bool:
        """Whether the floor is flat, or has kept its shape."""
        bump = self.floors.max() - np.sort(self.floors)[SPARED]
        return min(bump, (self.floors - before.floors).max() - self.rise_from(before)) < UNEVEN

    def keeps_offset(self, before: "Reading") -> bool | None:
        """None if there was none to keep."""
        if abs(before.offset) < LEAST_OFFSET:
            return None
        return KEPT < (self.offset / before.offset).real < 1 / KEPT

    def is_amplified(self, before: "Reading") -> bool:
        """Whether the floor has risen, and the bursts or the offset with it."""
        rise = self.rise_from(before)
        sinking = min(rise, before.peak - NOISE_PEAK)
        keeps_peak = sinking >= TELLING and abs(self.peak - before.peak) < sinking / 2
        return rise >= RISE - HYSTERESIS and bool(keeps_peak or self.keeps_offset(before))


def measure(levels: Levels, samples: Samples) -> Reading | None:
    """Levels count from the frame's own noise. Its quietest rows' samples give them a scale."""
    bands = _band_means(levels)
    quiet = bands.sum(axis=0).argpartition(QUIET_ROWS)[:QUIET_ROWS]
    offset, power, relative = _moments(levels, samples, quiet)
    if not 0 < power < math.inf:
        return None
    floors = bands.min(axis=1) + 10 * math.log10(power / relative)
    return Reading(floors, float(levels.max()), offset / math.sqrt(power))


@compiled(nogil=True)
def _moments(levels: Levels, samples: Samples, rows: np.ndarray) -> tuple[complex, float, float]:
    """The mean and the variance of these rows' samples, and the mean power of their levels."""
    total, squares, relative, per_row = 0j, 0.0, 0.0, len(samples) // len(levels)
    for row in rows:
        for word in samples[row * per_row : (row + 1) * per_row]:
            i, q = unpack(word)
            total, squares = total + complex(i, q), squares + np.float64(i) * i + np.float64(q) * q
        for level in levels[row]:
            relative += to_power(level)
    count = len(rows) * per_row
    mean = total / count
    return mean, squares / count - abs(mean) ** 2, relative / len(rows) / levels.shape[1]


@compiled(fastmath=True)
def _band_means(levels: Levels) -> Levels:
    width, bands = levels.shape[1] // BANDS, np.empty((BANDS, len(levels)), np.float32)
    for row in range(len(levels)):
        for band in range(BANDS):
            total, part = np.float32(0), levels[row, band * width :]
            for column in range(width):
                total += part[column]
            bands[band, row] = total / width
    return bands


class FloorWatch:
    """Of one tuning."""

    def __init__(self) -> None:
        self._history: deque[Reading] = deque(maxlen=REMEMBERED)
        self._usual: Reading | None = None
        self._added = 0
        self._risen: list[Reading] = []
        self._risen_at, self._jammed_at, self._is_jammed = 0.0, -math.inf, False

    def is_jammed(self, reading: Reading, time: float) -> bool:
        least = RISE - HYSTERESIS * (self._is_jammed or bool(self._risen))
        if self._usual is None or reading.rise_from(self._usual) < least:
            self._risen, self._is_jammed = [], False
            self._remember([reading])
        elif self._is_jammed or 0 <= time - self._jammed_at < PATIENCE:  # it had only paused
            self._is_jammed = True
        else:
            if not self._risen:
                self._risen_at = time
            self._risen.append(reading)
            if time - self._risen_at >= PATIENCE and len(self._risen) >= FEWEST_FRAMES:
                self._judge(self._usual)
        if self._is_jammed:
            self._jammed_at = time
        return self._is_jammed

    def _judge(self, usual: Reading) -> None:
        risen, self._risen = self._risen, []
        now, lately = Reading.median(risen), Reading.median(list(self._history)[-LATELY:])
        if now.is_amplified(usual) or now.is_amplified(lately):
            self._history.clear()
        elif now.is_even(usual):
            least = RISE if now.keeps_offset(usual) is False else JUMP
            self._is_jammed = now.rise_from(usual) >= least
        if not self._is_jammed:
            self._remember(risen)

    def _remember(self, readings: list[Reading]) -> None:
        self._history.extend(readings)
        self._added += len(readings)
        if self._added >= min(REFRESH, len(self._history) / 4):
            self._usual, self._added = Reading.median(self._history), 0
