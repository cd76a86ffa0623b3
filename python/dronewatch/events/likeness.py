"""Compare detections by their bursts, which is all that a record says of an unknown link."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dronewatch.core.records import Detection, is_cut

# One link's bursts differ by up to this factor, as fading bares or hides their skirts.
ALIKE = 1.5
SLACK = 2  # pixels
BESIDE = 24  # columns, within which a burst may be another's skirt or its second tone


class Shape(NamedTuple):
    """Of a detection's largest burst with what lies beside it, in pixels."""

    length: int
    width: int
    is_cut: bool  # by the edge of the band, so it may be wider

    @classmethod
    def of(cls, detection: Detection, columns: int) -> "Shape":
        box = max(detection.boxes, key=lambda box: (box[1] - box[0]) * (box[3] - box[2]))
        beside = (other for other in detection.boxes if _is_beside(other, box))
        _, _, lows, highs = zip(box, *beside, strict=True)
        whole = [*box[:2], min(lows), max(highs)]
        return cls(whole[1] - whole[0], whole[3] - whole[2], is_cut(whole, columns))

    def repeats(self, other: "Shape") -> bool:
        return (
            abs(self.length - other.length) <= 1 + self.length / 20
            and abs(self.width - other.width) <= 1 + self.width / 40
        )

    def is_as_wide_as(self, other: "Shape") -> bool:
        narrower = min(self, other, key=lambda shape: shape.width)
        return narrower.is_cut or is_near(self.width, other.width)

    def is_like(self, other: "Shape") -> bool:
        return self.is_as_wide_as(other) and is_near(self.length, other.length)


def is_on_one_channel(detection: Detection) -> bool:
    _, _, lows, highs = zip(*detection.boxes, strict=True)
    widest = max(high - low for low, high in zip(lows, highs, strict=True))
    return max(highs) - min(lows) <= ALIKE * widest


def join_pieces(unknowns: list[Detection]) -> list[Detection]:
    """One that is mostly on the air with another's bursts, right beside them, is part of that."""
    wholes: list[Detection] = []
    for piece in sorted(unknowns, key=lambda one: -len(one.boxes)):
        for place, whole in enumerate(wholes):
            pairs = _is_beside(np.array(piece.boxes).T[..., None], np.array(whole.boxes).T)
            if pairs.any(axis=1).mean() > 0.5:
                best = max(whole, piece, key=lambda one: one.score)
                wholes[place] = replace(best, boxes=whole.boxes + piece.boxes)
                break
        else:
            wholes.append(piece)
    return wholes


def _is_beside(box: Any, other: Any) -> Any:
    """On the air with the other, and close to it. Each edge is a number, or an array of them."""
    (start, stop, low, high), (a, b, c, d) = box, other
    return (a < stop) & (start < b) & (c - BESIDE < high) & (low < d + BESIDE)


def is_near(size: int, other: int) -> bool:
    return abs(math.log((size + SLACK) / (other + SLACK))) <= math.log(ALIKE)
