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


@compiled(nogil=True, fastmath=True)
def over_noise(levels: Levels, floors: Levels, cells: Cells) -> Power:
    """Linear power in which noise has a mean of 1."""
    noise, power = _noise(floors, _busy(cells, *levels.shape)), np.empty_like(levels)
    for row in range(len(levels)):
        source, target = levels[row], power[row]
        for column in range(len(noise)):
            target[column] = to_power(source[column] - noise[column])
    return power


@compiled()
def _busy(cells: Cells, rows: int, columns: int) -> np.ndarray:
    lit = np.zeros(cells.shape[1], np.int64)
    for row in cells[: rows // CELL]:
        for column in range(len(lit)):
            lit[column] += row[column, BURST] > 0
    return lit.repeat(CELL)[:columns] > BUSY * (rows // CELL)


@compiled()
def _noise(floors: Levels, busy: np.ndarray) -> Levels:
    """A busy column is taken to have the noise of the others."""
    usual, noise = 0 if busy.all() else np.median(floors[~busy]), floors.copy()
    first, last = floors[:1].repeat(SMOOTHED // 2), floors[-1:].repeat(SMOOTHED // 2)
    padded = np.concatenate((first, floors, last))
    for column in range(len(floors)):
        smooth = _median(padded[column : column + SMOOTHED])
        if floors[column] - smooth <= SPUR_DB:
            noise[column] = smooth
        if busy[column]:
            noise[column] = min(noise[column], usual)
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
