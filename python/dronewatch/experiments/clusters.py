"""Cluster what a gate rejects, and compare the clusters with the true classes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dronewatch.core.arrays import Numbers, sample_evenly
from dronewatch.discovery.clustering import Cluster, cluster
from dronewatch.discovery.clustering.paper import Indices, preprocessed, search
from dronewatch.experiments.results import ClusterFigures, Point
from dronewatch.experiments.samples import Sample
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Unknown
from dronewatch.reports.tsne import tsne
from dronewatch.site.pool import Pooled

COMPOSITE, OWN = "Composite", "The recipe's own"
STRAY = -1
MAPPED = 1000


class Rejected(NamedTuple):
    unknowns: list[Unknown]
    truth: np.ndarray  # the label of each one's frame
    clusters: list[Cluster]

    @classmethod
    def of(cls, samples: Sequence[Sample], model: Model, min_size: int) -> "Rejected":
        unknowns = [
            one._replace(frame=number)
            for number, sample in enumerate(samples)
            for one in sample.analysed(model).unknowns
        ]
        truth = np.array([samples[one.frame].label for one in unknowns], object)
        clusters = cluster(Pooled.of(unknowns), model, min_size).clusters if unknowns else []
        return cls(unknowns, truth, clusters)

    @property
    def embeddings(self) -> np.ndarray:
        return np.array([one.embedding for one in self.unknowns])

    @property
    def numbers(self) -> Numbers:
        """Each one's cluster, or STRAY."""
        numbers = np.full(len(self.unknowns), STRAY)
        for number, found in enumerate(self.clusters):
            numbers[found.members] = number
        return numbers


def compare(rejected: Rejected, min_size: int) -> list[ClusterFigures]:
    """Algorithm 1's two methods at the k that it chooses, its choice, and the recipe's clusters."""
    points = preprocessed(rejected.embeddings) if rejected.unknowns else np.empty((0, 1))
    methods = {}
    if found := search(points, min_size):
        methods = {name: fit.labels for name, fit in found.fits[found.k].items()}
        methods[COMPOSITE] = found.best(found.k).labels
    methods[OWN] = rejected.numbers
    return [_figures(name, points, numbers, rejected.truth) for name, numbers in methods.items()]


def mapped(rejected: Rejected, model: Model) -> list[Point]:
    if len(some := sample_evenly(np.arange(len(rejected.unknowns)), MAPPED)) < 4:
        return []
    places = tsne(model.gate.project(rejected.embeddings[some])).round(3).tolist()
    parts = places, rejected.numbers[some].tolist(), rejected.truth[some]
    return [
        Point(x=x, y=y, cluster=None if number == STRAY else number + 1, label=label)
        for (x, y), number, label in zip(*parts, strict=True)
    ]


def purity(truth: np.ndarray, numbers: Numbers) -> float:
    """The share of these members that are of their cluster's commonest class."""
    commonest = (max(Counter(truth[numbers == one]).values()) for one in np.unique(numbers))
    return sum(commonest) / max(len(numbers), 1)


def _figures(
    method: str, points: np.ndarray, numbers: Numbers, truth: np.ndarray
) -> ClusterFigures:
    """A stray counts only in the adjusted Rand index, as a cluster of its own."""
    inside = numbers != STRAY
    count = len(np.unique(numbers[inside]))
    indices = Indices.of(points[inside], numbers[inside])
    apart = np.where(inside, numbers, STRAY - np.arange(len(numbers)))
    return ClusterFigures(
        method=method,
        clusters=count,
        purity=purity(truth[inside], numbers[inside]) if count else None,
        ari=adjusted_rand_score(truth, apart) if count else None,
        **({**indices._asdict(), "composite": indices.composite} if indices else {}),
    )
