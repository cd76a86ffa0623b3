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
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.core.compiled import compiled
from dronewatch.core.defaults import ACCEPT
from dronewatch.recognition.gates.base import Floats, Gate, Prediction

Points = NDArray[np.int16]

SHRINKAGE = 0.95
NEIGHBOURS = 3
# A class of few examples would be punished for its rarer modes, so it gets fewer neighbours.
EXAMPLES_PER_NEIGHBOUR = 12
MAX_EXAMPLES = 1000
# A second class further off than this counts as this far off.
FURTHEST_RIVAL = 1.0
# What the blocks add to the squared distance within a class, over what the rest gives.
SHARE = 0.3
MARKED = 1.0  # with it, clear keying lets a class reach 1.3 times as far
BATCH = 8  # queries that share one pass over the examples
TOGETHER = 4  # dimensions in one pass. Blocks start at multiples of it.
# Reading the examples from memory takes longer than the sums, so they are held in 16 bits.
STEPS_PER_UNIT = 4096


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
        to_steps, centre, points, steps = self._quantised
        # Not by BLAS, whose threads would then spin on the other cores until the next frame.
        queries = np.einsum("nd,ds->ns", embeddings, to_steps) - centre
        edges, highest = self._trusted
        trust = np.minimum(self._trust(embeddings)[:, None], highest)
        distances = _distances(queries, points, self.counts, edges, trust) / steps
        return distances / np.sqrt(1 + SHARE / max(len(self.blocks), 1) * trust.sum(axis=2))

    def _trust(self, embeddings: Embeddings) -> Floats:
        return np.minimum(np.maximum(embeddings[:, self.dimensions - len(self.blocks) :], 0), 1)

    def _score(self, embeddings: Embeddings, distances: Floats) -> Prediction:
        nearest, first = distances.argmin(axis=1), distances.min(axis=1)
        distances[np.arange(len(distances)), nearest] = FURTHEST_RIVAL
        is_rival = np.arange(len(self.counts)) < self.rivals[nearest, None]
        second, rival = distances.min(axis=1), distances.min(axis=1, where=is_rival, initial=np.inf)
        margins, over_rival = np.maximum(np.stack([second, rival]) / (first + 1e-9), 1)
        reach = np.sqrt(over_rival * (1 + MARKED * self._marks(embeddings, nearest)))
        return Prediction(nearest, first / reach / self.thresholds[nearest], margins)

    def _marks(self, embeddings: Embeddings, nearest: Numbers) -> Floats:
        """The squared length of each one's blocks, as far as they count."""
        edges, highest = self._trusted
        trust, inside = (
            np.minimum(self._trust(embeddings), highest[nearest]),
            slice(*edges[[1, -1]]),
        )
        squares = np.square(embeddings[:, inside] * self.whitening.diagonal()[inside])
        return (squares * np.repeat(trust, self.blocks, axis=1)).sum(axis=1)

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
    def _trusted(self) -> tuple[Numbers, Floats]:
        """Where the rest and each block start and end, and each class's highest trust in each."""
        rest = self.dimensions - self.blocks.sum() - len(self.blocks)
        trusts = (self._trust(self.examples_of(one)) for one in range(len(self.counts)))
        highest = np.array([one.max(axis=0, initial=0) for one in trusts])
        return np.cumsum([0, rest, *self.blocks]), highest

    @functools.cached_property
    def _quantised(self) -> tuple[Floats, Floats, Points, np.float32]:
        """The map into steps, the centre there, the examples around it, and the steps in a unit."""
        whitening = np.pad(self.whitening, [(0, 0), (0, -self.dimensions % TOGETHER)])
        points = self.examples @ whitening
        # Whole units, which is zero for the encoder's embeddings. Others may lie anywhere.
        centre = np.trunc(points.mean(axis=0))
        points -= centre
        steps = np.float32(min(STEPS_PER_UNIT, 32767 / (np.abs(points).max() + 1e-9)))
        # One row for each dimension, so that the inner loop runs along memory.
        stored = (points * steps).T.round().astype(np.int16, "C")
        return whitening * steps, centre * steps, stored, steps


@compiled(nogil=True, fastmath=True)
def _distances(
    queries: Embeddings, points: Points, counts: Numbers, edges: Numbers, trust: Floats
) -> Floats:
    distances = np.empty((len(queries), len(counts)), np.float32)
    start = 0
    for column, count in enumerate(counts):
        neighbours = min(max(count // EXAMPLES_PER_NEIGHBOUR, 1), NEIGHBOURS)
        for first in range(0, len(queries), BATCH):
            batch = queries[first : first + BATCH]
            squares = np.zeros((len(batch), count), np.float32)
            for part in range(len(edges) - 1):
                for axis in range(edges[part], edges[part + 1], TOGETHER):
                    lines = points[axis : axis + TOGETHER]
                    for row in range(len(batch)):
                        weight = trust[first + row, column, part - 1] if part else np.float32(1)
                        if weight > 0:
                            place = batch[row, axis : axis + TOGETHER]
                            _add_squares(lines, start, place, weight, squares[row])
            for row in range(len(batch)):
                distances[first + row, column] = _mean_of_nearest(squares[row], neighbours)
        start += count
    return distances


@compiled(fastmath=True, inline="always")
def _add_squares(
    lines: Points, start: int, place: Embeddings, weight: np.float32, totals: Embeddings
) -> None:
    a, b, c, d = lines[0, start:], lines[1, start:], lines[2, start:], lines[3, start:]
    at_a, at_b, at_c, at_d = place
    for index in range(len(totals)):
        totals[index] += weight * (
            (np.float32(a[index]) - at_a) ** 2
            + (np.float32(b[index]) - at_b) ** 2
            + (np.float32(c[index]) - at_c) ** 2
            + (np.float32(d[index]) - at_d) ** 2
        )


@compiled(fastmath=True)
def _mean_of_nearest(squares: Floats, neighbours: int) -> float:
    nearest = np.full(neighbours, 1e30, np.float32)
    for square in squares:
        if square < nearest[-1]:
            for rank in range(neighbours):
                nearest[rank], square = min(nearest[rank], square), max(nearest[rank], square)
    return np.sqrt(nearest).sum() / neighbours
