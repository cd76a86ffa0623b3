"""Score a model's answer to each frame."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.parallel import in_parallel
from dronewatch.core.progress import shown
from dronewatch.frames.frame import Frame
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.training.dataset import Clip
from dronewatch.training.labels import in_frame, names


@dataclass(frozen=True)
class FrameResult:
    known: frozenset[str]  # the frame's links that the model has a class for
    strangers: frozenset[str]  # and its other links
    named: frozenset[str]
    any_unknown: bool
    score: float  # the lowest of its detections'
    snr_db: float | None  # of the detection that answers for its link

    @property
    def right(self) -> bool:
        """Its own names and no other, and an unknown for a stranger. Saying nothing is a miss.

        An unknown beside a name is allowed, because real air holds unlabelled strangers.
        """
        if self.named != self.known:
            return False
        return self.any_unknown if self.strangers else bool(self.known) or not self.any_unknown


def score_frame(frame: Frame, links: Iterable[str], model: Model) -> FrameResult:
    """`links` are what the frame really holds."""
    # With any rate, a picture's detections get an SNR, on the scale that its noise suggests.
    origin = replace(frame.origin, rate_hz=frame.origin.rate_hz or 1.0)
    detections = analyse(frame._replace(origin=origin), model).record.detections
    ambient = {one.label for one in model.classes if one.kind == "ambient"}
    present = frozenset(links) - ambient - {BACKGROUND, *model.training.ambient}
    known = present & {one.label for one in model.classes}
    found = [one.label for one in detections]
    answers = [one for one in detections if one.label in known] or detections
    return FrameResult(
        known,
        present - known,
        frozenset(label for label in found if label is not None),
        None in found,
        min((one.score for one in detections), default=math.inf),
        answers[0].snr_db if answers else None,
    )


def score_clips(clips: Sequence[Clip], model: Model) -> Iterator[FrameResult]:
    def results_of(clip: Clip) -> Iterator[FrameResult]:
        for frame in clip.frames:
            yield score_frame(frame, names(in_frame(clip.labels, frame.origin)), model)

    of_each = in_parallel(list(map(results_of, clips)))
    for _, results in zip(shown(clips, "Testing"), of_each, strict=True):
        yield from results
