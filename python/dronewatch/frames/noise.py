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
    peak = power.max()
    if not (np.isfinite(peak) and power[:, 0].all()):
        peaks = power.max(axis=1)
        live = np.isfinite(peaks) & (peaks > 0)
        if not live.all():
            power[~live] = 0
            if live.any():
                power[live] = levels_from_power(power[live], average)
            return power
    # Measured from the peak, so that a noiseless signal does not stand on rounding error.
    _to_levels(power.ravel(), np.float32(1 / max(float(peak), 1e-38)))
    return above_noise(power, average)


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
    some_rows = np.ascontiguousarray(levels[:: max(1, len(levels) // 100)])
    _lower(flat := levels.ravel(), band_floor(column_floors(some_rows, average)))
    return flat.reshape(levels.shape)


@compiled(nogil=True, fastmath=True)
def _to_levels(values: Power, gain: np.float32) -> None:
    """With 1 at the highest level."""
    for index in range(len(values)):
        level = to_db(values[index] * gain + np.float32(_FAINTEST))
        values[index] = level + np.float32(HIGHEST_DB)


@compiled(nogil=True, fastmath=True)
def _lower(levels: Levels, by: np.float32) -> None:
    for index in range(len(levels)):
        levels[index] = min(max(levels[index] - by, np.float32(LOWEST_DB)), np.float32(HIGHEST_DB))


@compiled(nogil=True, fastmath=True)
def _column_quantiles(levels: Levels, share: float) -> Levels:
    """By bisection on all columns at once, which is many times faster than sorting."""
    rows, columns = levels.shape
    steps = np.empty((rows, columns), np.int16)
    source, target = levels.ravel(), steps.ravel()
    for index in range(len(source)):
        step = (source[index] - np.float32(LOWEST_DB)) * np.float32(_STEPS_PER_DB)
        target[index] = np.int32(min(max(step, np.float32(0)), np.float32(_TOP_STEP)))
    found, wanted = np.zeros(columns, np.int16), share * rows
    below, up_to = np.zeros(columns, np.int16), np.full(columns, rows, np.int16)
    for bit in range(int(math.log2(_TOP_STEP)), -1, -1):
        tried, counts = (found + (1 << bit)).astype(np.int16), np.zeros(columns, np.int16)
        for row in range(rows):
            for column in range(columns):
                counts[column] += steps[row, column] < tried[column]
        for column in range(columns):
            if counts[column] < wanted:
                found[column], below[column] = tried[column], counts[column]
            else:
                up_to[column] = counts[column]
    within = (wanted - below) / (up_to - below)
    return (LOWEST_DB + (found + within) / _STEPS_PER_DB).astype(np.float32)
