"""Divide a frame by its noise, with the receiver's passband and spurs."""

import math

import numpy as np
from numpy.typing import NDArray

from dronewatch.frames.noise import Levels, Power

# A column shows no noise if bursts take more of its time than this.
BUSY = 0.7
# One column's floor is uncertain, so it takes the median of so many, unless a spur stands there.
SMOOTHED, SPUR_DB = 9, 1.5


def over_noise(levels: Levels, floors: Levels, occupancy: NDArray[np.floating]) -> Power:
    """Linear power in which noise has a mean of 1. `occupancy` is each column's share of bursts."""
    around = np.arange(len(floors))[:, None] + np.arange(SMOOTHED) - SMOOTHED // 2
    smooth = np.sort(floors.take(around, mode="clip"))[:, SMOOTHED // 2]
    floor, busy = np.where(floors - smooth > SPUR_DB, floors, smooth), occupancy > BUSY
    if busy.any():
        floor[busy] = np.minimum(floor[busy], 0 if busy.all() else np.median(floor[~busy]))
    power = levels - floor
    power *= math.log(10) / 10
    return np.exp(power, out=power)
