"""The paper's gate: a Gaussian for each class, and a threshold of three sigma.

distance_k(z) = sqrt((z - mean_k)' S_k^-1 (z - mean_k))
threshold_k = the mean of class k's training distances + 3 times their standard deviation
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dronewatch.recognition.gates.neighbour import Embeddings, Gate, Prediction

# A class of fewer frames than dimensions has no inverse covariance without it.
RIDGE = 1e-6


class GaussianGate(Gate):
    """Each class has one example, its mean, and a whitening of its own."""

    @classmethod
    def fit(cls, classes: Sequence[Embeddings]) -> "GaussianGate":
        means, whitenings, thresholds = [], [], []
        for embeddings in classes:
            means.append(embeddings.mean(axis=0))
            residuals = (embeddings - means[-1]).astype(np.float64)
            variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
            whitenings.append(axes / np.sqrt(variances + RIDGE))
            distances = np.linalg.norm(residuals @ whitenings[-1], axis=1)
            thresholds.append(distances.mean() + 3 * distances.std() + RIDGE)
        return cls(
            np.array(whitenings, np.float32),
            np.array(means),
            np.ones(len(classes), np.int64),
            np.array(thresholds, np.float32),
            np.array(np.median(thresholds), np.float32),
        )

    def with_class(self, embeddings: Embeddings) -> Gate:
        new = vars(GaussianGate.fit([embeddings]))
        parts = "whitening", "examples", "counts", "thresholds"
        return replace(self, **{one: np.concatenate([vars(self)[one], new[one]]) for one in parts})

    def without_class(self, number: int) -> Gate:
        whitening = np.delete(self.whitening, number, axis=0)
        return replace(super().without_class(number), whitening=whitening)

    def distances(self, embeddings: Embeddings) -> NDArray[np.float32]:
        classes = zip(self.examples, self.whitening, strict=True)
        return np.column_stack(
            [np.linalg.norm((embeddings - mean) @ own, axis=1) for mean, own in classes]
        )

    def predict(self, embeddings: Embeddings) -> Prediction:
        distances = self.distances(embeddings)
        nearest = distances.argmin(axis=1)
        distances.sort()
        first, second = distances[:, 0], distances[:, 1:2].min(axis=1, initial=np.inf)
        return Prediction(nearest, first / self.thresholds[nearest], second / (first + 1e-9))
