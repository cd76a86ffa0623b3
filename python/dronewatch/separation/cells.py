"""What the detector reads, and what it says of each cell of 4 by 4 pixels."""

import math

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Levels

Cells = NDArray[np.float32]  # rows, columns, channels

CELL = 4
COARSEST = 32  # pixels in a cell of the network's last level

# The channels of its answer. All but the embedding are logits: that the cell holds a burst, that
# this is ambient, and that it covers each of the cell's rows and columns.
BURST, AMBIENT = 0, 1
ROWS, COLUMNS = 2, 2 + CELL
EMBEDDING = COLUMNS + CELL
CHANNELS = EMBEDDING + 6
# Two cells are as likely one emitter's as not, at this squared distance between their embeddings.
APART = 4.0


@compiled(nogil=True, fastmath=True, error_model="numpy")
def detector_input(levels: Levels, floors: Levels) -> NDArray[np.float32]:
    """Each pixel over the band's floor, and over its column's. Padded to whole cells."""
    rows, columns = levels.shape
    tall, wide = -(-rows // COARSEST) * COARSEST, -(-columns // COARSEST) * COARSEST
    planes = np.empty((2, tall, wide), np.float32)
    planes[:, rows:], planes[:, :, columns:] = 0, 0
    for row in range(rows):
        line, overall, local = levels[row], planes[0, row], planes[1, row]
        for column in range(columns):
            overall[column] = line[column] * np.float32(0.05)
            # Like power near the noise, where that hears best, and level off far above it.
            rise = line[column] - floors[column]
            soft = rise + math.sqrt(rise * rise + np.float32(36))
            local[column] = np.float32(3) - np.float32(78) / (soft + np.float32(20))
    return planes
