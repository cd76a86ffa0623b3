"""Tell from when they start whether a few bursts keep a beat, and whether that is Bluetooth's.

No period is looked for. On a beat, a burst often lies just halfway between two others, however
many are lost or out of view.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

Rows = NDArray[np.float64]  # sorted

# By how many rows two gaps may differ and be equal, and be compared at all. Traffic in slots that
# are shorter than the second, as LTE's are, has as many gaps that differ by a slot, and so no beat.
EQUAL, NEARLY = 2, 17
CHANCE, CONTRAST = 1e-3, 2.5
# In seconds: a slot, and the two that lie between the turns of one end.
BLUETOOTH_SLOTS = (625e-6, 1250e-6)
STEADY_S = 0.5  # over a longer time, two clocks can slip by a good part of a slot
IN_SLOTS = 0.3


def has_equal_gaps(starts: Rows) -> bool:
    """More of them than chance gives, and than there are of nearly equal ones."""
    gaps = starts - starts[:, None]
    due = (starts + gaps)[gaps > NEARLY]
    if len(due) == 0:
        return False
    edges = np.arange(-NEARLY, NEARLY + 2) - 0.5
    below = starts.searchsorted(due[:, None] + edges).sum(axis=0)
    width = 2 * EQUAL + 1
    counts = below[width:] - below[:-width]
    middle = len(counts) // 2
    at_random = math.comb(len(starts), 3) * width / np.ptp(starts)
    usual = max(*counts[: middle - width + 1], *counts[middle + width :], at_random)
    equal = counts[middle]
    return bool(equal > CONTRAST * usual and special.gammainc(equal, usual) < CHANCE)


def fits_bluetooth(starts: Rows, row_s: float) -> bool:
    """Classic and Low Energy links start their packets whole slots apart."""
    gaps = (starts - starts[:, None]) * row_s
    gaps = gaps[(gaps > 0) & (gaps < STEADY_S)]
    fits = np.cos(2 * np.pi * gaps[:, None] / BLUETOOTH_SLOTS).sum(axis=0)
    return bool(fits.max() >= IN_SLOTS * len(gaps))
