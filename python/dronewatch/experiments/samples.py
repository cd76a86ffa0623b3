"""Labelled frames that are separated once, because learning changes only the encoder and gate."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import sample_list
from dronewatch.core.progress import shown
from dronewatch.core.records import Origin
from dronewatch.experiments.results import Accuracy
from dronewatch.frames.reading import read_frames
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Analysis, decide, freqs_of
from dronewatch.recordings import Hints
from dronewatch.separation.base import Emitters
from dronewatch.training.labels import Labelled, in_frame, label_frame, names


class Sample(NamedTuple):
    label: str
    origin: Origin
    emitters: Emitters

    def analysed(self, model: Model) -> Analysis:
        return decide(self.origin, self.emitters, model.embed(self.emitters), model)


class Mark(NamedTuple):
    label: str
    closed_set: bool  # whether its class is the nearest link to any of its emitters
    gated: bool  # whether it gets its own name and no other


def read_samples(items: Sequence[Labelled], model: Model, hints: Hints, most: int) -> list[Sample]:
    """At most so many frames of each class, from all of its recordings. Each holds one link."""
    recordings = defaultdict(list)
    for item in items:
        for label in sorted(names(item.labels)):
            recordings[label].append(item)
    samples: list[Sample] = []
    for label in shown(list(recordings), "Separating"):
        chosen = sample_list(recordings[label], most)
        for path, labels in chosen:
            frames = read_frames(str(path), model.geometry, hints)
            own = (one for one in frames if label_frame(in_frame(labels, one.origin)) == label)
            for frame in itertools.islice(own, most // len(chosen)):
                samples.append(Sample(label, frame.origin, model.separate(frame)))
    return samples


def mark(samples: Sequence[Sample], model: Model, meanings: Mapping[str, str]) -> list[Mark]:
    """`meanings` has the label that each discovered class stands for."""
    links = [number for number, link in enumerate(model.classes) if link.kind != "ambient"]
    marks = []
    for sample in samples:
        record, _, emitters, embeddings, _ = sample.analysed(model)
        distances = model.distances(embeddings, freqs_of(sample.origin, emitters))[:, links]
        nearest = model.classes[links[np.min(distances, 0, initial=math.inf).argmin()]].label
        named = {meanings.get(one.label, one.label) for one in record.detections if one.label}
        is_nearest = len(embeddings) > 0 and meanings.get(nearest, nearest) == sample.label
        marks.append(Mark(sample.label, is_nearest, named == {sample.label}))
    return marks


def accuracy(marks: Sequence[Mark], labels: Collection[str]) -> Accuracy:
    if not (own := [one for one in marks if one.label in labels]):
        return Accuracy(closed_set=None, gated=None)
    return Accuracy(
        closed_set=fmean(one.closed_set for one in own), gated=fmean(one.gated for one in own)
    )
