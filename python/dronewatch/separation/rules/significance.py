"""How far a box of pixels must rise before it is not noise."""

import math
from typing import NamedTuple

import numpy as np

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Power

# Under this mean power, a rise is the receiver's ripple or a skirt, however steady the noise.
FAINTEST = 2.0
FLOOR_ERROR = 1.06


class Grain(NamedTuple):
    """A frame's noise. A window or a resize makes neighbouring pixels alike."""

    average: int
    row_likeness: float
    column_likeness: float


@compiled(nogil=True, fastmath=True)
def measure_grain(power: Power, average: int) -> Grain:
    """From the steps to near and to far pixels, limited so that signals do not count."""
    limit = np.float32(9 / average)
    down = across = far_down = far_across = np.float32(1e-6)
    for row in range(0, len(power) - 4, max(1, len(power) // 48)):
        line, below, far = power[row], power[row + 1], power[row + 4]
        for column in range(len(line) - 4):
            here = line[column]
            down += min((here - below[column]) ** 2, limit)
            far_down += min((here - far[column]) ** 2, limit)
            across += min((here - line[column + 1]) ** 2, limit)
            far_across += min((here - line[column + 4]) ** 2, limit)
    return Grain(
        average, max(float(1 - down / far_down), 0.0), max(float(1 - across / far_across), 0.0)
    )


@compiled(fastmath=True)
def threshold(rows: int, columns: int, pixels: int, grain: Grain, sigmas: float) -> float:
    """For the mean of so many pixels of a box (Wilson and Hilferty's gamma quantile)."""
    shared = _shared(rows, grain.row_likeness) * _shared(columns, grain.column_likeness)
    looks = max(1.0, pixels / shared) * grain.average
    quantile = (1 - 1 / (9 * looks) + sigmas / (3 * math.sqrt(looks))) ** 3
    return max(FAINTEST + 3 / max(pixels, 1), FLOOR_ERROR * quantile)


@compiled(fastmath=True)
def _shared(length: int, likeness: float) -> float:
    """How many pixels of a line make one independent look."""
    return 1 + 2 * (likeness * (1 - 1 / length) + likeness**4 * max(1 - 2 / length, 0))
