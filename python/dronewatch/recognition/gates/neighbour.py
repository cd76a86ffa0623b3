"""The default gate: a class is its stored examples, because a link has modes.

    distance(z, x) = sqrt((z - x)' S^-1 (z - x) / variance)
    score = d1 / sqrt(max(min(d2, 1) / d1, 1)) / threshold

S is the covariance within classes, pooled and shrunk. A class's distance is the mean over its
nearest few examples: d1 to the nearest class, and d2 to the nearest of that one's rivals. Where
classes lie close together, strangers do too, so a class with no near rival reaches furthest.

An embedding may end with blocks of features that cannot always be measured, and then with the
trust in each, from 0 to 1. A block counts by the lesser of that and the class's highest:

    distance^2 = (squares of the rest + sum of trust * squares of the block) / (1 + SHARE * trust)

The divisor, of the mean trust, keeps a link as near to its class with the blocks as without.
Strangers seldom share marked features, so the score is also divided by the root of
1 + MARKED * (sum of trust * the block's own squared length).
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.core.compiled import compiled
from dronewatch.core.defaults import ACCEPT
from dronewatch.recognition.gates.base import Floats, Gate, Prediction
from dronewatch.recognition.gates.search import Index, index_of, nearest_distances

SHRINKAGE = 0.95
MAX_EXAMPLES = 1000
# A second class further off than this counts as this far off.
FURTHEST_RIVAL = 1.0
# What the blocks add to the squared distance within a class, over what the rest gives.
SHARE = 0.3
MARKED = 1.0  # with it, clear keying lets a class reach 1.3 times as far
TOGETHER = 4  # a stored gate's blocks start at multiples of it


@dataclass(frozen=True, eq=False, repr=False)
class NeighbourGate(Gate):
    # For each class, how many of the first are its rivals: those that it was made among.
    rivals: Numbers
    blocks: Numbers = field(default_factory=lambda: np.zeros(0, np.int64))  # their sizes

    keeps_examples, usual_accept = True, ACCEPT

    @classmethod
    def from_classes(
        cls,
        classes: Sequence[Embeddings],
        ambient: Embeddings | None = None,
        variance: float | None = None,
        blocks: Sequence[int] = (),
    ) -> "NeighbourGate":
        """`ambient` becomes a last class. It is of many kinds, so it has no part in S.

        `variance` is that of unrelated links, summed over the dimensions. It scales the distances.
        """
        links = [sample_evenly(one, MAX_EXAMPLES) for one in classes]
        kept = links if ambient is None else [*links, ambient]
        examples = np.concatenate(kept)
        variance = variance or float(examples.var(axis=0, dtype=np.float64).sum()) or 1
        rest = examples.shape[1] - sum(blocks) - len(blocks)
        identity, centred = np.eye(rest), ((one - one.mean(axis=0))[:, :rest] for one in links)
        residuals = np.concatenate([1e-3 * identity, *centred])
        scatter = residuals.T @ residuals
        covariance = (1 - SHRINKAGE) * scatter / scatter.diagonal().mean() + SHRINKAGE * identity
        whitening = np.diag(np.repeat([variance**-0.5, 0], [rest + sum(blocks), len(blocks)]))
        whitening[:rest, :rest] = np.linalg.inv(np.linalg.cholesky(covariance * variance)).T
        return cls(
            whitening.astype(np.float32),
            examples,
            np.array([len(one) for one in kept]),
            np.ones(len(kept), np.float32),
            np.array(1, np.float32),
            np.full(len(kept), len(kept)),
            np.array(blocks, np.int64),
        )

    def project(self, embeddings: Embeddings) -> Embeddings:
        """There, the gate's distance is the Euclidean one, between embeddings of full trust."""
        return embeddings @ self.whitening / np.float32(1 + SHARE * (len(self.blocks) > 0)) ** 0.5

    def distances(self, embeddings: Embeddings) -> Floats:
        weights, divisors = _weights(embeddings, self._highest_trust)
        return nearest_distances(embeddings, weights, *self._index) / divisors

    def _score(self, embeddings: Embeddings, distances: Floats) -> Prediction:
        marks = embeddings, self.whitening, self._edges, self._highest_trust
        return Prediction(*_scores(distances, self.rivals, self.thresholds, *marks))

    def _appended(self, embeddings: Embeddings) -> "NeighbourGate":
        """No answer changes, but for an embedding that the new class is nearest to."""
        kept = sample_evenly(embeddings, MAX_EXAMPLES)
        return replace(
            self,
            examples=np.concatenate([self.examples, kept]),
            counts=np.append(self.counts, len(kept)),
            thresholds=np.append(self.thresholds, self.usual_threshold),
            rivals=np.append(self.rivals, len(self.counts) + 1),
        )

    def _deleted(self, number: int) -> "NeighbourGate":
        return replace(
            self,
            examples=self.with_examples(number, self.examples[:0]).examples,
            counts=np.delete(self.counts, number),
            thresholds=np.delete(self.thresholds, number),
            rivals=np.delete(self.rivals - (self.rivals > number), number),
        )

    @functools.cached_property
    def _edges(self) -> Numbers:
        """Where the rest and each block start and end."""
        return np.cumsum([0, self.dimensions - self.blocks.sum() - len(self.blocks), *self.blocks])

    @functools.cached_property
    def _highest_trust(self) -> Floats:
        """Of each class, in each block."""
        trusts = (self.examples_of(one)[:, self._edges[-1] :] for one in range(len(self.counts)))
        return np.array([one.max(axis=0, initial=0) for one in trusts], np.float32).clip(0, 1)

    @functools.cached_property
    def _index(self) -> Index:
        return index_of(self.examples, self.counts, self.whitening, self._edges)


@compiled(inline="always")
def _trust(embedding: Embeddings, highest: Floats, block: int) -> float:
    return min(max(embedding[block - len(highest)], 0), highest[block])


@compiled()
def _weights(embeddings: Embeddings, highest: Floats) -> tuple[Floats, Floats]:
    """For each embedding and class: the weights of the rest and the blocks, and the divisor."""
    classes, blocks = highest.shape
    weights = np.ones((len(embeddings), classes, 1 + blocks), np.float32)
    divisors = np.empty((len(embeddings), classes), np.float32)
    for row, embedding in enumerate(embeddings):
        for column in range(classes):
            total = 0.0
            for block in range(blocks):
                weights[row, column, 1 + block] = trust = _trust(embedding, highest[column], block)
                total += trust
            divisors[row, column] = math.sqrt(1 + SHARE * total / max(blocks, 1))
    return weights, divisors


@compiled(error_model="numpy")
def _scores(
    distances: Floats,
    rivals: Numbers,
    thresholds: Floats,
    embeddings: Embeddings,
    whitening: Floats,
    edges: Numbers,
    highest: Floats,
) -> tuple[Numbers, Floats, Floats]:
    nearest = np.empty(len(distances), np.int64)
    scores, margins = np.empty(len(distances), np.float32), np.empty(len(distances), np.float32)
    for row, embedding in enumerate(embeddings):
        nearest[row] = best = distances[row].argmin()
        first, second, rival, marks = distances[row, best], math.inf, math.inf, 0.0
        for other, distance in enumerate(distances[row]):
            distance = FURTHEST_RIVAL if other == best else distance
            second = min(second, distance)
            rival = min(rival, distance) if other < rivals[best] else rival
        for block in range(highest.shape[1]):
            trust = _trust(embedding, highest[best], block)
            for axis in range(edges[block + 1], edges[block + 2]):
                marks += trust * (embedding[axis] * whitening[axis, axis]) ** 2
        reach = math.sqrt(max(rival / (first + 1e-9), 1) * (1 + MARKED * marks))
        scores[row], margins[row] = (
            first / reach / thresholds[best],
            max(second / (first + 1e-9), 1),
        )
    return nearest, scores, margins
