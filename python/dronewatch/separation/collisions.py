"""Tell from their burst boxes how much of an emitter lies under or against other links."""

import numpy as np

from dronewatch.core.records import Boxes

IN_STEP = 2  # rows


def collided_share(boxes: Boxes, others: Boxes) -> float:
    """Of its bursts. One that starts and stops with the other is only a piece of it."""
    if not others:
        return 0.0
    (start, stop, low, high), (a, b, c, d) = np.array(boxes).T[..., None], np.array(others).T
    touch = (a <= stop) & (start <= b) & (c <= high + 1) & (low <= d + 1)
    in_step = np.maximum(np.abs(start - a), np.abs(stop - b)) <= IN_STEP
    return float((touch & ~in_step).any(axis=1).mean())
