"""The open-set decision.

    distance(z, x) = sqrt((z - x)' S^-1 (z - x) / dimensions)

S is the covariance within classes, pooled and shrunk. A link has modes, so a class is not one mean
but its stored examples, and its distance is the mean over the nearest few. The score is the nearest
class's distance over that class's threshold: below 1 is accepted.

Where classes lie close together, strangers do too. So the distance that is scored is
nearest * sqrt(nearest / second nearest), and a class with no near neighbour reaches furthest.
"""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Embeddings = NDArray[np.float32]
Numbers = NDArray[np.int64]
Points = NDArray[np.int16]

NEIGHBOURS = 3
# A class of few examples would be punished for its rarer modes, so it gets fewer neighbours.
EXAMPLES_PER_NEIGHBOUR = 12
MAX_EXAMPLES = 1000
# A second class further off than this is no rival, so learning it changes nothing.
FURTHEST_RIVAL = 1.0
BATCH = 8  # queries that share one pass over the examples
TOGETHER = 4  # dimensions in one pass
# Reading the examples from memory takes longer than the sums, so they are held in 16 bits.
STEPS_PER_UNIT = 4096


class Prediction(NamedTuple):
    nearest: Numbers
    scores: NDArray[np.float32]
    margins: NDArray[np.float32]  # how many times further off the second class is


@dataclass(frozen=True)
class Gate:
    whitening: NDArray[np.float32]
    examples: Embeddings  # class after class
    counts: Numbers
    thresholds: NDArray[np.float32]
    usual_threshold: NDArray[np.float32]  # one number, which a discovered class starts with

    @property
    def dimensions(self) -> int:
        return self.examples.shape[1]

    def project(self, embeddings: Embeddings) -> Embeddings:
        """Into the space where the gate's distance is the Euclidean one."""
        return embeddings @ self.whitening

    def distances(self, embeddings: Embeddings) -> NDArray[np.float32]:
        """From each embedding to each class."""
        distances = _distances(embeddings @ self._to_steps, self._points, self.counts)
        distances /= STEPS_PER_UNIT
        return distances

    def judge(self, embeddings: Embeddings) -> tuple[Numbers, NDArray[np.float32]]:
        """Each embedding's nearest class, and its score."""
        return self.predict(embeddings)[:2]

    def predict(self, embeddings: Embeddings) -> Prediction:
        distances = self.distances(embeddings)
        nearest = distances.argmin(axis=1)
        distances.sort()
        first, second = distances[:, 0], distances[:, 1:2].min(axis=1, initial=FURTHEST_RIVAL)
        margins = np.maximum(second / (first + 1e-9), 1)
        return Prediction(nearest, first / np.sqrt(margins) / self.thresholds[nearest], margins)

    def with_class(self, embeddings: Embeddings) -> "Gate":
        """The old classes keep every example and their thresholds, so nothing is forgotten."""
        kept = sample_evenly(embeddings, MAX_EXAMPLES)
        return replace(
            self,
            examples=np.concatenate([self.examples, kept]),
            counts=np.append(self.counts, len(kept)),
            thresholds=np.append(self.thresholds, self.usual_threshold),
        )

    def examples_of(self, number: int) -> Embeddings:
        start = self.counts[:number].sum()
        return self.examples[start : start + self.counts[number]]

    def with_examples(self, number: int, examples: Embeddings) -> "Gate":
        """With these in the place of a class's own."""
        groups = [self.examples_of(one) for one in range(len(self.counts))]
        groups[number] = examples
        counts = np.array(list(map(len, groups)))
        return replace(self, examples=np.concatenate(groups), counts=counts)

    def without_class(self, number: int) -> "Gate":
        return replace(
            self,
            examples=self.with_examples(number, self.examples[:0]).examples,
            counts=np.delete(self.counts, number),
            thresholds=np.delete(self.thresholds, number),
        )

    @functools.cached_property
    def _points(self) -> Points:
        """One row for each dimension, so that the inner loop runs along memory."""
        return (self.examples @ self._to_steps).T.round().clip(-32767, 32767).astype(np.int16, "C")

    @functools.cached_property
    def _to_steps(self) -> NDArray[np.float32]:
        return np.pad(self.whitening * STEPS_PER_UNIT, [(0, 0), (0, -self.dimensions % TOGETHER)])


@njit(cache=True, nogil=True, fastmath=True)
def _distances(queries: Embeddings, points: Points, counts: Numbers) -> NDArray[np.float32]:
    distances = np.empty((len(queries), len(counts)), np.float32)
    start = 0
    for column, count in enumerate(counts):
        neighbours = min(max(count // EXAMPLES_PER_NEIGHBOUR, 1), NEIGHBOURS)
        for first in range(0, len(queries), BATCH):
            batch = queries[first : first + BATCH]
            squares = np.zeros((len(batch), count), np.float32)
            for axis in range(0, len(points), TOGETHER):
                lines = points[axis : axis + TOGETHER]
                for row in range(len(batch)):
                    _add_squares(lines, start, batch[row, axis : axis + TOGETHER], squares[row])
            for row in range(len(batch)):
                distances[first + row, column] = _mean_of_nearest(squares[row], neighbours)
        start += count
    return distances


@njit(cache=True, fastmath=True, inline="always")
def _add_squares(lines: Points, start: int, place: Embeddings, totals: Embeddings) -> None:
    a, b, c, d = lines[0, start:], lines[1, start:], lines[2, start:], lines[3, start:]
    at_a, at_b, at_c, at_d = place
    for index in range(len(totals)):
        totals[index] += (
            (np.float32(a[index]) - at_a) ** 2
            + (np.float32(b[index]) - at_b) ** 2
            + (np.float32(c[index]) - at_c) ** 2
            + (np.float32(d[index]) - at_d) ** 2
        )


@njit(cache=True, fastmath=True)
def _mean_of_nearest(squares: NDArray[np.float32], neighbours: int) -> float:
    nearest = np.full(neighbours, 1e30, np.float32)
    for square in squares:
        if square < nearest[-1]:
            for rank in range(neighbours):
                nearest[rank], square = min(nearest[rank], square), max(nearest[rank], square)
    return np.sqrt(nearest).sum() / neighbours


def sample_evenly(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, spread evenly."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
