"""Score a model's answer to each frame."""

import hashlib
import itertools
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.parallel import in_parallel
from dronewatch.core.progress import shown
from dronewatch.errors import DronewatchError
from dronewatch.evaluation.standing import Standing, standing_of
from dronewatch.frames.frame import Frame
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.training.dataset import Clip
from dronewatch.training.labels import in_frame, names

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FrameResult:
    known: frozenset[str]  # the frame's links that the model has a class for
    strangers: frozenset[str]  # and its other links
    named: frozenset[str]
    any_unknown: bool
    score: float  # the lowest of its detections'
    snr_db: float | None  # of the detection that answers for its link
    # Where a class answered under another name than its own: that, and the label.
    aliases: frozenset[tuple[str, str]] = frozenset()

    @property
    def right(self) -> bool:
        """Its own names and no other, and an unknown for a stranger. Saying nothing is a miss.

        An unknown beside a name is allowed, because real air holds unlabelled strangers.
        """
        if self.named != self.known:
            return False
        return self.any_unknown if self.strangers else bool(self.known) or not self.any_unknown


class Answer(NamedTuple):
    """A frame's links that are not ambient, and the label, score and SNR of each detection."""

    links: frozenset[str]
    detections: list[tuple[str | None, float, float | None]]
    marks: frozenset[int] = frozenset()  # of its emitters

    @property
    def named(self) -> frozenset[str]:
        return frozenset(label for label, *_ in self.detections if label is not None)


def answer_to(frame: Frame, links: Iterable[str], model: Model) -> Answer:
    """`links` are what the frame really holds."""
    # With any rate, a picture's detections get an SNR, on the scale that its noise suggests.
    origin = replace(frame.origin, rate_hz=frame.origin.rate_hz or 1.0)
    record, _, emitters, embeddings, _ = analyse(frame._replace(origin=origin), model)
    ambient = {BACKGROUND, *model.training.ambient}
    for link in model.classes:
        if link.kind == "ambient":
            ambient |= {link.label, *link.former, *link.ids}
    ambient -= {link.label for link in model.classes if link.kind != "ambient"} - {BACKGROUND}
    found = [(one.label, one.score, one.snr_db) for one in record.detections]
    return Answer(frozenset(links) - ambient, found, _marks(*emitters.views, *embeddings))


def _marks(*arrays: np.ndarray) -> frozenset[int]:
    digests = (hashlib.sha256(one.tobytes()).digest() for one in arrays)
    return frozenset(int.from_bytes(one[:8], "big") for one in digests)


def _discovered_from(model: Model) -> frozenset[int]:
    """A pool knows no files, so they are told by their emitters. Views outlast fine-tuning."""
    numbers = [number for number, link in enumerate(model.classes) if link.ids]
    views = (model.stored_view(one) for number in numbers for one in model.memory[number])
    return _marks(*views, *(one for number in numbers for one in model.gate.examples_of(number)))


def scored(answer: Answer, standing: Standing) -> FrameResult:
    def meant(name: str | None) -> set[str]:
        return set() if name is None else {*standing[name]} & answer.links or {standing[name][0]}

    known = answer.links.intersection(itertools.chain.from_iterable(standing.values()))
    own = [one for one in answer.detections if meant(one[0]) & known] or answer.detections
    return FrameResult(
        known,
        answer.links - known,
        frozenset(label for name in answer.named for label in meant(name)),
        any(label is None for label, *_ in answer.detections),
        min((score for _, score, _ in answer.detections), default=math.inf),
        own[0][2] if own else None,
        frozenset((name, one) for name in answer.named for one in meant(name) - {name}),
    )


def score_frame(frame: Frame, links: Iterable[str], model: Model) -> FrameResult:
    """Alone, so each class stands for its own label."""
    standing = {link.label: [link.label] for link in model.classes}
    return scored(answer_to(frame, links, model), standing)


def score_clips(clips: Sequence[Clip], model: Model) -> list[FrameResult]:
    def answers_to(clip: Clip) -> Iterator[Answer]:
        for frame in clip.frames:
            yield answer_to(frame, names(in_frame(clip.labels, frame.origin)), model)

    # The workers are forked first, because a progress bar has a thread.
    of_each = zip(in_parallel(list(map(answers_to, clips))), shown(clips, "Testing"), strict=True)
    learned, by_clip = _discovered_from(model), [list(its) for its, _ in of_each]
    unseen = [its for its in by_clip if all(learned.isdisjoint(one.marks) for one in its)]
    if by_clip and not unseen:
        raise DronewatchError("The site learned from all of these files. Test it on others.")
    if len(unseen) < len(by_clip):
        log.info("Leaving out %d files that the site learned from.", len(by_clip) - len(unseen))
    answers = [one for its in unseen for one in its]
    standing = standing_of(model.classes, [(one.links, one.named) for one in answers])
    return [scored(one, standing) for one in answers]
