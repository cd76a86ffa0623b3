"""Take the receiver out of a frame: roll-off, ripple, spurs, the DC spike and gain steps."""

import math

import numpy as np

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Levels, Power, band_floor, column_floors, spread_db

# Whatever never pauses is a spur if it fills under half of this many columns...
SPUR_SEARCH = 9
SPUR_DB = 1.5
# ...and otherwise a signal, if it stands higher than a receiver's ripple.
RIPPLE_DB = 4.0
BRIEF_PAUSES = 0.005  # of the time
SEGMENTS = 32
SMALLEST_STEP = 1.2


def flatten(levels: Levels, average: int) -> Power:
    """Linear power in which noise has a mean of 1 everywhere."""
    floors = column_floors(levels, average)
    smooth = _smoothed(floors)
    band = band_floor(smooth)
    spurs = np.where(floors - smooth > SPUR_DB, floors, -np.inf)
    covered = smooth - band > RIPPLE_DB
    floor = np.where(covered, band, np.maximum(smooth, spurs))
    if covered.any():
        floor = np.maximum(floor, np.where(covered, _spurs_in_pauses(levels, average, band), band))
    # Splatter does not roll off with the noise, so a floor that followed it down would lift it.
    floor = np.maximum(floor, band)
    power = levels - floor.astype(np.float32)
    power *= math.log(10) / 10
    np.exp(power, out=power)
    segment_spread = spread_db(max(1, average * levels.shape[1] // SEGMENTS // 2))
    _level_rows(power, 10 ** (0.25 * segment_spread))
    return power


def _smoothed(floors: Levels) -> Levels:
    around = np.arange(len(floors))[:, None] + np.arange(SPUR_SEARCH) - SPUR_SEARCH // 2
    return np.sort(floors.take(around, mode="clip"))[:, SPUR_SEARCH // 2]


def _spurs_in_pauses(levels: Levels, average: int, band: np.float32) -> Levels:
    """Under busy Wi-Fi a spur shows only in the brief pauses, and would pass for a burst."""
    floors = column_floors(levels, average, BRIEF_PAUSES)
    smooth = _smoothed(floors)
    return np.where((smooth - band < 2 * RIPPLE_DB) & (floors - smooth > 2 * SPUR_DB), floors, band)


@compiled(nogil=True, fastmath=True)
def _level_rows(power: Power, slack: float) -> None:
    """A rise that leaves no part of the band quiet is a gain step or a click, not a link."""
    width = max(power.shape[1] // SEGMENTS, 1)
    for row in power:
        quietest, product = np.float32(np.inf), 1.0
        for segment in range(SEGMENTS):
            part, total = row[segment * len(row) // SEGMENTS :], np.float32(1e-6)
            for column in range(width):
                total += part[column]
            quietest = min(quietest, total / width)
            if quietest * slack <= SMALLEST_STEP:
                break
            product *= math.sqrt(total / width)  # the root keeps it in range
        else:
            gain = min(quietest * slack, product ** (2 / SEGMENTS))
            if gain > SMALLEST_STEP:
                row /= np.float32(gain)
