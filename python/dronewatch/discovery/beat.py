"""Tell whether bursts keep a beat, as a drone's link does, from the rows in which they start."""

import numpy as np
from scipy import fft

from dronewatch.core.arrays import Numbers

WINDOW = 2**17  # rows, over which a transmitter's clock is taken to hold
FEWEST = 5
AROUND = 128  # bins
# The strongest of a window's lines is about 17 times the median by chance.
LINE = 30


def keeps_a_beat(starts: Numbers) -> bool:
    """Whether most lie in windows that have a spectral line.

    Hops that are out of view only weaken it. Random traffic has humps, but no lines.
    """
    starts = np.unique(starts)
    windows = np.split(starts, np.flatnonzero(np.diff((starts - starts[:1]) // WINDOW)) + 1)
    return sum(len(one) for one in windows if _has_a_line(one)) > len(starts) / 2


def _has_a_line(starts: Numbers) -> bool:
    if len(starts) < FEWEST:
        return False
    pulses = np.bincount(starts - starts[0])
    power = np.abs(fft.rfft(pulses, fft.next_fast_len(2 * len(pulses) + 4 * AROUND))) ** 2
    # The lowest bins show only how the traffic swells and fades.
    blocks = power[AROUND : len(power) // AROUND * AROUND].reshape(-1, AROUND)
    # Packets that come in groups have deep nulls, beside which anything would stand out.
    usual = np.maximum(np.median(blocks, axis=1), len(starts) / 8)
    return bool((blocks.max(axis=1) > LINE * usual).any())
