"""Tell from their burst boxes whether an emitter is only a piece of something else."""

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.records import EDGE_COLUMNS, Boxes, is_cut
from dronewatch.separation.base import Emitters

# In pixels.
SLACK, NEARBY = 2, 8
# A view of under this share of the model's is narrow. Its filter can hide this much of a burst.
NARROW, ROLL_OFF = 0.8, 0.125
LEAST_WHOLE = 0.05  # of an emitter's area. Less is a stray hop that was grouped with it.


def clings(boxes: NDArray[np.int32], others: NDArray[np.int32]) -> bool:
    """Whether most of them start and stop with one of the others, right beside it: its skirts."""
    together = (np.abs(boxes[:, None, :2] - others[:, :2]) <= SLACK).all(axis=2)
    gaps = np.maximum(boxes[:, None, 2] - others[:, 3], others[:, 2] - boxes[:, None, 3])
    return bool((together & (gaps <= 2 * SLACK)).any(axis=1).mean() > 0.5)


def is_sliver(boxes: Boxes, columns: int, span: int) -> bool:
    """The narrow end of something that lies outside the band. What it is cannot be learned."""
    return all(is_cut(box, columns) and box[3] - box[2] < span / 8 for box in boxes)


def may_be_wider(emitters: Emitters, columns: int, span: int) -> NDArray[np.bool_]:
    """Which have next to no whole burst in a narrow view, and so could be a part of anything."""
    if columns >= NARROW * span:
        return np.zeros(len(emitters.views), bool)
    starts, stops, lows, highs = emitters.boxes.T
    is_whole = np.minimum(lows, columns - highs) > EDGE_COLUMNS + ROLL_OFF * (highs - lows)
    surplus = (is_whole - LEAST_WHOLE) * (stops - starts) * (highs - lows)
    return np.bincount(emitters.owners, surplus, len(emitters.views)) <= 0


def is_on_only_with(boxes: Boxes, others: Boxes, rows: int) -> bool:
    """As a sideband is, or the second tone of a keyed signal."""
    around = _lit_rows(others, rows, NEARBY)
    # Whatever is brief lies within a link that hardly pauses, so that says nothing.
    telling = around.mean() < 0.6 or any(stop - start > rows / 8 for start, stop, *_ in boxes)
    return bool(telling and around[_lit_rows(boxes, rows, 0)].mean() > 0.9)


def _lit_rows(boxes: Boxes, rows: int, margin: int) -> NDArray[np.bool_]:
    lit = np.zeros(rows, bool)
    for start, stop, *_ in boxes:
        lit[max(start - margin, 0) : stop + margin] = True
    return lit
