"""The paper's gate: a Gaussian for each class, and a threshold of three sigma.

distance_k(z) = sqrt((z - mean_k)' S_k^-1 (z - mean_k))
threshold_k = the mean of class k's distances + 3 times their standard deviation

A class often has fewer frames than dimensions. So S_k and threshold_k are shrunk towards those of
all classes, and the distances are those of frames that S_k was not estimated from.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers
from dronewatch.recognition.gates.base import Floats, Gate, Prediction
from dronewatch.recognition.gates.calibration import folds_of

SPHERICAL = 0.5  # the share of the classes' common covariance that is the same in all directions
COMMON_FRAMES = 3  # what the threshold of all classes counts as, in that of each
# In that threshold, a distance counts as at most so many median deviations over the median. Or a
# few spoilt frames would let strangers into every class.
FURTHEST = 9
RIDGE = 1e-6  # for embeddings that do not vary at all
PER_CLASS = "whitening", "examples", "counts", "thresholds"


class GaussianGate(Gate):
    """Each class has one example, its mean, and a whitening of its own."""

    keeps_examples, usual_accept = False, None

    @classmethod
    def from_classes(cls, classes: Sequence[Embeddings]) -> "GaussianGate":
        freedom = sum(len(one) - 1 for one in classes)
        return cls._fitted(classes, np.sum([*map(_scatter, classes)], axis=0) / max(freedom, 1))

    @classmethod
    def _fitted(
        cls, classes: Sequence[Embeddings], pooled: np.ndarray, usual: float | None = None
    ) -> "GaussianGate":
        sphere = np.eye(len(pooled)) * np.trace(pooled) / len(pooled)
        common = SPHERICAL * sphere + (1 - SPHERICAL) * pooled
        each, usual = _thresholds([_cross_validated(one, common) for one in classes], usual)
        return cls(
            np.array([_whitening(one, common) for one in classes], np.float32),
            np.array([one.mean(axis=0) for one in classes]),
            np.ones(len(classes), np.int64),
            np.array(each, np.float32),
            np.array(usual, np.float32),
        )

    def calibrated(self, unseen: Embeddings, classes: Numbers) -> "GaussianGate":
        """On frames that the encoder was not trained on, because those lie further out.

        One that is nearer to another class is lost at any threshold, and would only inflate sigma.
        """
        distances = self.distances(unseen)
        nearest, right = distances.min(axis=1), distances.argmin(axis=1) == classes
        if right.sum() < 2:
            return self
        own = [nearest[right & (classes == number)] for number in range(len(self.counts))]
        return self.with_thresholds(*_thresholds(own))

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
        roots = np.linalg.inv(self.whitening.astype(np.float64))
        pooled = (roots.transpose(0, 2, 1) @ roots).mean(axis=0)
        alone = self._fitted([embeddings], pooled, float(self.usual_threshold))
        old, new = self.arrays(), alone.arrays()
        return replace(self, **{one: np.concatenate([old[one], new[one]]) for one in PER_CLASS})

    def _deleted(self, number: int) -> "GaussianGate":
        return replace(self, **{one: np.delete(self.arrays()[one], number, 0) for one in PER_CLASS})


def _scatter(embeddings: Embeddings) -> np.ndarray:
    residuals = embeddings - embeddings.mean(axis=0, dtype=np.float64)
    return residuals.T @ residuals


def _whitening(embeddings: Embeddings, common: np.ndarray) -> np.ndarray:
    """The common covariance counts as much as one frame for each dimension."""
    count, dimensions = embeddings.shape
    covariance = (_scatter(embeddings) + dimensions * common) / (count - 1 + dimensions)
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(np.maximum(variances, 0) + RIDGE)


def _cross_validated(embeddings: Embeddings, common: np.ndarray) -> np.ndarray:
    """Each one's distance from the Gaussian of the other folds."""
    places = np.arange(len(embeddings))
    folds, distances = folds_of(places, np.zeros_like(places)), [np.empty(0)]
    for fold in np.unique(folds) if len(embeddings) > 1 else ():
        rest = embeddings[folds != fold]
        residuals = embeddings[folds == fold] - rest.mean(axis=0)
        distances.append(np.linalg.norm(residuals @ _whitening(rest, common), axis=1))
    return np.concatenate(distances)


def _thresholds(
    distances: Sequence[np.ndarray], usual: float | None = None
) -> tuple[list[float], float]:
    """Equation 5 for each class, and for all together unless that is given."""

    def three_sigma(some: np.ndarray) -> float:
        return float(some.mean() + 3 * some.std(ddof=1)) + RIDGE if len(some) > 1 else RIDGE

    if usual is None:
        together = np.concatenate(distances)
        median = np.median(together) if len(together) else 0
        spread = np.median(np.abs(together - median)) if len(together) else 0
        usual = three_sigma(np.minimum(together, median + FURTHEST * spread))
    weights = ([max(len(one) - 1, 0), COMMON_FRAMES] for one in distances)
    pairs = zip(distances, weights, strict=True)
    return [float(np.average([three_sigma(one), usual], weights=its)) for one, its in pairs], usual
