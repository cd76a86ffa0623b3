"""See an emitter of a wide frame as a radio of the model's own span would have seen it.

A wider radio catches more of a hopper's bursts, which changes its rhythm. So the whole frame is
separated, and then each emitter is cut down to the part of the band that shows it best.
"""

import numpy as np

from dronewatch.separation.bursts import CENTRE, HIGH, LOW
from dronewatch.separation.trains import Trains

MARGIN = 4
# Of the window, for a burst that is too wide for it. Filling it all would look like a gain step.
FILLED = 0.75


def best_window(trains: Trains, span: int, columns: int) -> tuple[slice, Trains]:
    """Its columns, and the trains in it, measured from its edge."""
    lows, highs = trains[:, LOW], trains[:, HIGH]
    too_wide = highs - lows > span
    starts = np.where(too_wide, lows - (1 - FILLED) * span, lows - MARGIN)[:, None]
    inside = (lows >= starts) & ((highs <= starts + span) | too_wide)
    best = inside.sum(axis=1).argmax()
    held = inside[best] | (np.arange(len(trains)) == best)
    middle = (lows[held].min() + highs[held].max()) / 2
    start = starts[best, 0] if too_wide[best] else middle - span / 2
    start = int(np.clip(start, 0, columns - span))

    seen = trains[held | ((lows >= start) & (highs <= start + span))]
    seen[:, [LOW, HIGH, CENTRE]] = (seen[:, [LOW, HIGH, CENTRE]] - start).clip(0, span)
    return slice(start, start + span), seen
