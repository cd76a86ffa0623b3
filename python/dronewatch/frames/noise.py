"""Measure a frame's noise, and express its levels against it."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dronewatch.core.compiled import compiled
from dronewatch.frames.decibels import to_db

Levels = NDArray[np.float32]  # in dB
Power = NDArray[np.float32]

LOWEST_DB, HIGHEST_DB = -40.0, 100.0
# A column shows its noise if it is free for this share of the time (less, if rows are averaged)...
QUIET_TIME = 0.2
# ...and a frame shows its noise if this share of its columns do.
QUIET_BAND = 0.3
_FAINTEST = 10 ** (-HIGHEST_DB / 10)
_STEPS_PER_DB = 4
_TOP_STEP = (HIGHEST_DB - LOWEST_DB) * _STEPS_PER_DB


def levels_from_power(power: NDArray[np.float32], average: int) -> Levels:
    """Works in place. Rows that hold nothing, or a NaN, read as plain noise."""
    peak = float(power.max())
    if not (math.isfinite(peak) and power[:, 0].all()):
        peaks = power.max(axis=1)
        live = np.isfinite(peaks) & (peaks > 0)
        if not live.all():
            power[~live] = 0
            if live.any():
                power[live] = levels_from_power(power[live], average)
            return power
    # Measured from the peak, so that a noiseless signal does not stand on rounding error.
    gain, some_rows = np.float32(1 / max(peak, 1e-38)), _some_rows(power)
    _to_levels(some_rows.ravel(), gain, np.float32(0))
    _to_levels(flat := power.ravel(), gain, band_floor(column_floors(some_rows, average)))
    return flat.reshape(power.shape)


@functools.cache
def spread_db(average: int) -> float:
    """The standard deviation of a pixel of noise."""
    return 10 / math.log(10) * math.sqrt(special.polygamma(1, average))


def column_floors(levels: Levels, average: int, share: float = 0) -> Levels:
    """The mean noise of each column in dB, judged from the quietest `share` of its moments."""
    share = share or max(QUIET_TIME / math.sqrt(average), 0.05)
    return _column_quantiles(levels, share) - _quantile_db(average, share)


@functools.cache
def _quantile_db(average: int, share: float) -> np.float32:
    """Of noise with a mean of 1."""
    return np.float32(10 * math.log10(special.gammaincinv(average, share) / average))


def band_floor(floors: Levels) -> np.float32:
    return np.sort(floors)[int(QUIET_BAND * len(floors))]


def above_noise(levels: Levels, average: int) -> Levels:
    """Works in place."""
    floor = band_floor(column_floors(_some_rows(levels), average))
    levels -= floor
    return levels.clip(LOWEST_DB, HIGHEST_DB, out=levels)


def _some_rows(frame: Levels) -> Levels:
    return frame[:: max(1, len(frame) // 100)].copy()


@compiled(nogil=True, fastmath=True)
def _to_levels(values: Power, gain: np.float32, floor: np.float32) -> None:
    """With 1 at the highest level, before the floor is taken off."""
    for index in range(len(values)):
        level = to_db(values[index] * gain + np.float32(_FAINTEST)) + np.float32(HIGHEST_DB)
        values[index] = min(max(level - floor, np.float32(LOWEST_DB)), np.float32(HIGHEST_DB))


@compiled(nogil=True, fastmath=True)
def _column_quantiles(levels: Levels, share: float) -> Levels:
    """By bisection on all columns at once, which is many times faster than sorting."""
    rows, columns = levels.shape
    # Rows that no step reaches fill it up, so that four can be counted in a pass.
    steps = np.empty((-(-rows // 4) * 4, columns), np.int16)
    source, target, steps[rows:] = levels.ravel(), steps.ravel(), 2 * _TOP_STEP
    for index in range(len(source)):
        step = (source[index] - np.float32(LOWEST_DB)) * np.float32(_STEPS_PER_DB)
        target[index] = np.int32(min(max(step, np.float32(0)), np.float32(_TOP_STEP)))
    found, wanted = np.zeros(columns, np.int16), share * rows
    below, up_to = np.zeros(columns, np.int16), np.full(columns, rows, np.int16)
    for bit in range(int(math.log2(_TOP_STEP)), -1, -1):
        tried, counts = (found + (1 << bit)).astype(np.int16), np.zeros(columns, np.int16)
        for row in range(0, rows, 4):
            a, b, c, d = steps[row], steps[row + 1], steps[row + 2], steps[row + 3]
            for at in range(columns):
                top = tried[at]
                counts[at] += (a[at] < top) + (b[at] < top) + (c[at] < top) + (d[at] < top)
        for column in range(columns):
            if counts[column] < wanted:
                found[column], below[column] = tried[column], counts[column]
            else:
                up_to[column] = counts[column]
    within = (wanted - below) / (up_to - below)
    return (LOWEST_DB + (found + within) / _STEPS_PER_DB).astype(np.float32)
