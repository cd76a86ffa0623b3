"""The paper's gate: a Gaussian for each class, and a threshold of three sigma.

distance_k(z) = sqrt((z - mean_k)' S_k^-1 (z - mean_k))
threshold_k = the mean of class k's training distances + 3 times their standard deviation
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings
from dronewatch.recognition.gates.base import Floats, Gate, Prediction

# A class of fewer frames than dimensions has no inverse covariance without it.
RIDGE = 1e-6
PER_CLASS = "whitening", "examples", "counts", "thresholds"


class GaussianGate(Gate):
    """Each class has one example, its mean, and a whitening of its own."""

    keeps_examples, usual_accept = False, None

    @classmethod
    def from_classes(cls, classes: Sequence[Embeddings]) -> "GaussianGate":
        means, whitenings, thresholds = [], [], []
        for embeddings in classes:
            means.append(embeddings.mean(axis=0))
            residuals = (embeddings - means[-1]).astype(np.float64)
            variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
            whitenings.append(axes / np.sqrt(np.maximum(variances, 0) + RIDGE))
            distances = np.linalg.norm(residuals @ whitenings[-1], axis=1)
            thresholds.append(distances.mean() + 3 * distances.std() + RIDGE)
        return cls(
            np.array(whitenings, np.float32),
            np.array(means),
            np.ones(len(classes), np.int64),
            np.array(thresholds, np.float32),
            np.array(np.median(thresholds), np.float32),
        )

    def project(self, embeddings: Embeddings) -> Embeddings:
        """The classes share no whitening."""
        return embeddings

    def distances(self, embeddings: Embeddings) -> Floats:
        classes = zip(self.examples, self.whitening, strict=True)
        return np.column_stack(
            [np.linalg.norm((embeddings - mean) @ own, axis=1) for mean, own in classes]
        )

    def _score(self, embeddings: Embeddings, distances: Floats) -> Prediction:
        nearest = distances.argmin(axis=1)
        distances.sort()
        first, second = distances[:, 0], distances[:, 1:2].min(axis=1, initial=np.inf)
        return Prediction(nearest, first / self.thresholds[nearest], second / (first + 1e-9))

    def _appended(self, embeddings: Embeddings) -> "GaussianGate":
        old, new = self.arrays(), self.from_classes([embeddings]).arrays()
        return replace(self, **{one: np.concatenate([old[one], new[one]]) for one in PER_CLASS})

    def _deleted(self, number: int) -> "GaussianGate":
        return replace(self, **{one: np.delete(self.arrays()[one], number, 0) for one in PER_CLASS})
