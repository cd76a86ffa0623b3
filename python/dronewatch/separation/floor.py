"""Divide a frame by its noise, with the receiver's passband and spurs."""

import numpy as np

from dronewatch.core.compiled import compiled
from dronewatch.frames.decibels import to_power
from dronewatch.frames.noise import Levels, Power
from dronewatch.separation.cells import BURST, CELL, Cells

# A column shows no noise if bursts take more of its time than this.
BUSY = 0.7
# One column's floor is uncertain, so it takes the median of so many, unless a spur stands there.
SMOOTHED, SPUR_DB = 9, 1.5


@compiled(nogil=True)
def over_noise(levels: Levels, floors: Levels, cells: Cells) -> Power:
    """Linear power in which noise has a mean of 1."""
    noise, busy = _smoothed(floors), _busy(cells, len(levels), len(floors))
    if busy.any():  # those are taken to have the noise of the others
        others = floors[~busy]
        usual = np.median(others) if len(others) else 0
        for column in np.flatnonzero(busy):
            noise[column] = min(noise[column], usual)
    return _divided(levels, noise)


@compiled(fastmath=True)
def _divided(levels: Levels, noise: Levels) -> Power:
    power = np.empty_like(levels)
    for row in range(len(levels)):
        source, target = levels[row], power[row]
        for column in range(len(noise)):
            target[column] = to_power(source[column] - noise[column])
    return power


@compiled()
def _busy(cells: Cells, rows: int, columns: int) -> np.ndarray:
    lit = np.zeros(-(-columns // CELL), np.int32)
    for row in range(rows // CELL):
        for cell in range(len(lit)):
            lit[cell] += cells[row, cell, BURST] > 0
    return (lit > BUSY * (rows // CELL)).repeat(CELL)[:columns]


@compiled()
def _smoothed(floors: Levels) -> Levels:
    noise, around = np.empty_like(floors), np.empty(SMOOTHED, np.float32)
    for column, floor in enumerate(floors):
        for place in range(SMOOTHED):
            around[place] = floors[min(max(column + place - SMOOTHED // 2, 0), len(floors) - 1)]
        smooth = _median(around)
        noise[column] = floor if floor - smooth > SPUR_DB else smooth
    return noise


@compiled(inline="always")
def _median(few: Levels) -> np.float32:
    """Sorting so few costs several times as much."""
    found = np.float32(np.inf)
    for value in few:
        below = 0
        for other in few:
            below += other <= value
        found = min(found, value if 2 * below > len(few) else found)
    return found
