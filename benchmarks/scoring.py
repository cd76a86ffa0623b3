"""How the accuracy benchmarks mark a frame."""

from collections.abc import Iterable
from statistics import fmean

from dronewatch.frames.frame import Frame
from dronewatch.model import Model
from dronewatch.records import classify

Labels = set[str | None]


def labels(frame: Frame, model: Model) -> Labels:
    return {one["label"] for one in classify(frame, model)[0]["detections"]}


def named(found: Labels, *expected: str) -> bool:
    """These names and no other. An unknown beside them is allowed: real air holds strangers."""
    return found - {None} == set(expected)


def rejected(found: Labels) -> bool:
    """An unknown and no name. Saying nothing is a miss."""
    return found == {None}


def share(marks: Iterable[bool]) -> str:
    listed = list(marks)
    return f"{fmean(listed):.3f} of {len(listed)}"
