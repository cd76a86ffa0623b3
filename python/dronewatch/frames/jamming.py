"""Notice a noise floor that jumps, and tell a jammer from more gain.

Traffic leaves pauses, so the floor is read in a frame's quietest moments. What stands above it
bears witness: more gain leaves its height as it was, and a jammer lowers that by the floor's rise.
"""

import functools
import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dronewatch.core.compiled import compiled
from dronewatch.core.records import JAMMED, MASKED
from dronewatch.frames.decibels import to_power
from dronewatch.frames.noise import Levels, column_floors, spread_db
from dronewatch.frames.ofdm import is_ofdm
from dronewatch.frames.samples import Samples, unpack

Decibels = NDArray[np.floating]

# A jump lifts all of the view's bands but these, or all that a narrow filter passes.
BANDS, SPARED = 8, 2
STOPPED_DB = 10.0  # under the middle
QUIET_ROWS, FLOOR_ROWS = 4, 64
# In dB. A rise is judged from the first. From the second, it is a jammer's if no witness tells.
RISE, JUMP = 7.0, 14.0
HYSTERESIS = 2.0
UNEVEN = 12.0  # a band that stands out this much holds a transmitter, and the rest its skirts
# A witness's height wavers by so many dB, and falls with these odds because its link ends.
WAVER, ENDS = 1.5, 0.3
# The logarithms of the odds that decide. A jammer that is taken for gain is never looked at again.
FOR_GAIN, FOR_JAMMER = -1.0, 0.5
OFFSET_STAYS = 2.4  # the most that a sunken offset says: some do not follow their radio's gain
PATIENCE, FEWEST_FRAMES = 1.0, 2  # seconds of a risen floor, before it is judged
# In frames: the usual floor is the median of so many, and is worked out again after so many.
REMEMBERED, REFRESH = 1024, 64


class Reading(NamedTuple):
    floors: Decibels  # of each band, on the samples' own scale
    # Of each band's strongest burst, and last of the DC offset, above what noise alone reaches.
    heights: Decibels


def measure(levels: Levels, samples: Samples) -> Reading | None:
    """Levels count from the frame's own noise. Its quietest rows' samples give them a scale."""
    bands, average = _band_means(levels), max(1, len(samples) // levels.size)
    quiet = bands.sum(axis=0).argpartition(QUIET_ROWS)[:QUIET_ROWS]
    offset, power, relative = _moments(levels, samples, quiet)
    if not 0 < power < math.inf:
        return None
    # Against each column's own floor, so that a filter's slope does not pass for a burst.
    some_rows = np.ascontiguousarray(levels[:: max(1, len(levels) // FLOOR_ROWS)])
    peaks = levels.max(axis=0) - column_floors(some_rows, average) - _noise_peak_db(average)
    chance_offset = 3 * math.sqrt(power * len(levels) / (QUIET_ROWS * len(samples)))
    heights = np.empty(BANDS + 1)
    heights[:-1] = peaks[: len(peaks) // BANDS * BANDS].reshape(BANDS, -1).max(axis=1, initial=0)
    heights[-1] = 20 * math.log10(max(abs(offset) / chance_offset, 1))
    return Reading(bands.min(axis=1) + 10 * math.log10(power / relative), heights)


@functools.cache
def _noise_peak_db(average: int) -> float:
    """With room for the error of a column's floor."""
    return 10 * math.log10(special.gammainccinv(average, 1e-7) / average) + spread_db(average) / 2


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


def _median_floors(readings: Iterable[Reading]) -> Decibels:
    return np.median([one.floors for one in readings], axis=0)


def _rise(before: Decibels, now: Decibels) -> float:
    rises, middle = now - before, before[BANDS // 2 - 1 : BANDS // 2 + 1]
    return float(max(np.sort(rises)[SPARED], rises[before > middle.min() - STOPPED_DB].min()))


def _is_even(before: Decibels, now: Decibels) -> bool:
    """Whether the floor is flat, or has kept its shape."""
    bump = now.max() - np.sort(now)[SPARED]
    return min(bump, (now - before).max() - _rise(before, now)) < UNEVEN


def _odds_of_a_jammer(history: Sequence[Reading], risen: Sequence[Reading]) -> float:
    """Against more gain, as a logarithm: which of them makes the past air look like the present."""
    floors, heights = map(np.array, zip(*history, strict=True))
    rises = _median_floors(risen) - floors
    rises = np.column_stack([rises, rises[:, BANDS // 2 - 1 : BANDS // 2 + 1].mean(axis=1)])
    # A frame whose floor was as high as now fits both.
    tells = np.median(rises, axis=1) >= RISE - HYSTERESIS
    if not tells.any():
        return 0.0
    now, if_gain = np.array([one.heights for one in risen]), heights[tells]
    if_jammed = np.maximum(if_gain - rises[tells], 0)

    def fits(expected: Decibels) -> tuple[float, float, float]:
        """Of the bands' bursts, of the strongest anywhere, which may hop, and of the offset."""
        bursts, strongest = expected[:, :-1], expected[-len(now) :, :-1].max()
        return (
            _fit(now[:, :-1], bursts, ENDS),
            _fit(now[:, :-1].max()[None], strongest[None], ENDS),
            _fit(now[:, -1], expected[:, -1], 0),
        )

    bursts, strongest, offset = np.subtract(fits(if_jammed), fits(if_gain))
    return float(bursts + strongest + min(offset, OFFSET_STAYS))


def _fit(heights: Decibels, expected: Decibels, ends: float) -> float:
    """Their mean log-likelihood, with a frame in each row. Long tails allow for new links."""
    over = (heights[:, None] - expected) / WAVER
    return float(np.log((1 / (1 + over**2) + ends * (over < 0)).mean(axis=1)).mean())


class FloorWatch:
    """Of one tuning."""

    def __init__(self) -> None:
        self._history: deque[Reading] = deque(maxlen=REMEMBERED)
        self._usual: Decibels | None = None
        self._added = 0
        self._risen: list[Reading] = []
        self._risen_at, self._deaf_at = 0.0, -math.inf
        self._is_deaf, self._cause = False, JAMMED
        self.rise_db = 0.0  # of the latest reading

    def fault(self, reading: Reading, samples: Samples, time: float) -> str | None:
        least = RISE - HYSTERESIS * (self._is_deaf or bool(self._risen))
        self.rise_db = 0.0 if self._usual is None else _rise(self._usual, reading.floors)
        if self._usual is None or self.rise_db < least:
            self._risen, self._is_deaf = [], False
            self._remember([reading])
        elif self._is_deaf or 0 <= time - self._deaf_at < PATIENCE:  # it had only paused
            self._is_deaf = True
        else:
            if not self._risen:
                self._risen_at = time
            self._risen.append(reading)
            if time - self._risen_at >= PATIENCE and len(self._risen) >= FEWEST_FRAMES:
                self._judge(self._usual, samples)
        if not self._is_deaf:
            return None
        self._deaf_at = time
        return self._cause

    def _judge(self, usual: Decibels, samples: Samples) -> None:
        risen, self._risen = self._risen, []
        now, odds = _median_floors(risen), _odds_of_a_jammer(self._history, risen)
        if odds <= FOR_GAIN:
            # The air is still the same, so its heights are kept.
            kept = (one._replace(floors=now) for one in self._history)
            self._history, self._usual = deque(kept, REMEMBERED), now
        elif _is_even(usual, now):
            self._is_deaf = _rise(usual, now) >= (RISE if odds >= FOR_JAMMER else JUMP)
        if self._is_deaf:
            self._cause = MASKED if is_ofdm(samples) else JAMMED
        else:
            self._remember(risen)

    def _remember(self, readings: list[Reading]) -> None:
        self._history.extend(readings)
        self._added += len(readings)
        if self._added >= min(REFRESH, len(self._history) / 4):
            self._usual, self._added = _median_floors(self._history), 0
