"""The open-set decision.

    distance(z, x) = sqrt((z - x)' S^-1 (z - x) / dimensions)

S is the covariance within classes, pooled and shrunk. A link has modes, so a class is not one mean
but its stored examples, and its distance is the mean over the nearest few. The score is the nearest
class's distance over that class's threshold: below 1 is accepted.
"""

import functools
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

Embeddings = NDArray[np.float32]
Numbers = NDArray[np.int64]

NEIGHBOURS = 3
# A class of few examples would be punished for its rarer modes, so it gets fewer neighbours.
EXAMPLES_PER_NEIGHBOUR = 12
MAX_EXAMPLES = 1000


@dataclass(frozen=True)
class Gate:
    whitening: NDArray[np.float32]
    examples: Embeddings  # class after class
    counts: Numbers
    thresholds: NDArray[np.float32]
    usual_threshold: NDArray[np.float32]  # one number, which a discovered class starts with

    @property
    def dimensions(self) -> int:
        return len(self.whitening)

    def whiten(self, embeddings: Embeddings) -> Embeddings:
        """Into the space where the gate's distance is the Euclidean one."""
        return embeddings @ self.whitening

    def distances(self, embeddings: Embeddings) -> NDArray[np.float32]:
        """From each embedding to each class."""
        return _distances(self.whiten(embeddings), self._points, self.counts)

    def judge(self, embeddings: Embeddings) -> tuple[Numbers, NDArray[np.float32]]:
        """Each embedding's nearest class, and its score."""
        distances = self.distances(embeddings)
        nearest = distances.argmin(axis=1)
        return nearest, distances.min(axis=1) / self.thresholds[nearest]

    def with_class(self, embeddings: Embeddings) -> "Gate":
        """The old classes keep every example and their thresholds, so nothing is forgotten."""
        kept = thin(embeddings, MAX_EXAMPLES)
        return replace(
            self,
            examples=np.concatenate([self.examples, kept]),
            counts=np.append(self.counts, len(kept)),
            thresholds=np.append(self.thresholds, self.usual_threshold),
        )

    @functools.cached_property
    def _points(self) -> Embeddings:
        return self.whiten(self.examples)


@njit(cache=True, nogil=True, fastmath=True)
def _distances(queries: Embeddings, points: Embeddings, counts: Numbers) -> NDArray[np.float32]:
    distances = np.zeros((len(queries), len(counts)), np.float32)
    nearest = np.empty(NEIGHBOURS, np.float32)
    for row, query in enumerate(queries):
        start = 0
        for column, count in enumerate(counts):
            neighbours = min(max(count // EXAMPLES_PER_NEIGHBOUR, 1), NEIGHBOURS)
            nearest[:] = 1e30
            for index in range(start, start + count):
                square = np.float32(0)
                for axis in range(len(query)):
                    square += (query[axis] - points[index, axis]) ** 2
                if square < nearest[neighbours - 1]:
                    for rank in range(neighbours):
                        nearest[rank], square = (
                            min(nearest[rank], square),
                            max(nearest[rank], square),
                        )
            for rank in range(neighbours):
                distances[row, column] += np.sqrt(nearest[rank]) / neighbours
            start += count
    return distances


def thin(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, spread evenly."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
