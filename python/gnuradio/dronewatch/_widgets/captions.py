"""Where a link's name can go: beside one of its bursts, and never over another name."""

from collections.abc import Iterator

from PyQt5.QtCore import QRect, QSize
from PyQt5.QtGui import QRegion

BOXES_TRIED = 12
GAP = 2  # pixels


def find_place(
    size: QSize, boxes: list[QRect], plot: QRect, bursts: QRegion, names: QRegion
) -> QRect | None:
    """It covers bursts only if it must."""
    fallback = None
    for box in boxes[:: len(boxes) // BOXES_TRIED + 1]:
        for place in _places_around(box, size):
            if plot.contains(place) and not names.intersects(place.adjusted(-GAP, -GAP, GAP, GAP)):
                if not bursts.intersects(place):
                    return place
                fallback = fallback or place
    return fallback


def _places_around(box: QRect, size: QSize) -> Iterator[QRect]:
    left, right = box.left() - GAP - size.width(), box.right() + 1 + GAP
    above, below = box.top() - GAP - size.height(), box.bottom() + 1 + GAP
    beside = [(x, box.top()) for x in (right, left)]
    over = [(x, y) for y in (above, below) for x in (box.left(), box.right() + 1 - size.width())]
    inside = box.left() + 2 * GAP, box.top() + 2 * GAP  # for a burst that fills the frame
    for x, y in [*beside, *over, inside]:
        yield QRect(x, y, size.width(), size.height())
