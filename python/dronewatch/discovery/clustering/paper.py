"""Algorithm 1 of the paper: K-Means and GMM over k, chosen by a composite score and the elbow."""

import math
import warnings
from typing import NamedTuple

import numpy as np
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.discovery.clustering import Cluster, Clustering, Curve
from dronewatch.recognition.model import Model
from dronewatch.site.pool import Pooled

DIMENSIONS = 64
ELBOW_SHARE = 0.9
# The paper gives no values for these two.
MAX_K, MAX_SIZE = 12, 10_000
# The silhouette needs every pair, and a full covariance many passes.
SAMPLE = 2000
K_MEANS, GMM = "K-Means", "GMM"


class Indices(NamedTuple):
    silhouette: float
    calinski_harabasz: float
    davies_bouldin: float
    explained_variance: float

    @classmethod
    def of(cls, points: np.ndarray, labels: Numbers) -> "Indices | None":
        """None where they are undefined: for one cluster, or as many as there are points."""
        sample = sample_evenly(np.arange(len(points)), SAMPLE)
        if not 1 < len(np.unique(labels[sample])) < len(sample):
            return None
        within = sum(
            points[labels == one].var(axis=0).sum() * (labels == one).mean() for one in set(labels)
        )
        return cls(
            float(metrics.silhouette_score(points[sample], labels[sample])),
            float(metrics.calinski_harabasz_score(points, labels)),
            float(metrics.davies_bouldin_score(points, labels)),
            float(1 - within / points.var(axis=0).sum()),
        )

    @property
    def composite(self) -> float:
        """Equation 6."""
        silhouette, harabasz, bouldin, explained = self
        return 0.4 * silhouette + 0.3 * harabasz / 1000 + 0.2 / (1 + bouldin) + 0.1 * explained


class Fit(NamedTuple):
    labels: Numbers
    score: float


class Search(NamedTuple):
    fits: dict[int, dict[str, Fit]]  # by k, and then by method
    k: int

    def best(self, k: int) -> Fit:
        return max(self.fits[k].values(), key=lambda fit: fit.score)


def cluster(pool: Pooled, model: Model, min_size: int) -> Clustering:
    return algorithm_1(pool.embeddings, min_size)


def curve(pool: Pooled, model: Model, min_size: int) -> Curve | None:
    return cluster(pool, model, min_size).curve


def algorithm_1(embeddings: Embeddings, min_size: int, max_size: int = MAX_SIZE) -> Clustering:
    """Without its filter on purity, which needs labels."""
    if len(embeddings) < min_size or not (found := search(preprocessed(embeddings), min_size)):
        return Clustering([], None)
    groups = (np.flatnonzero(found.best(found.k).labels == one) for one in range(found.k))
    clusters = [Cluster(one, None, None) for one in groups if min_size <= len(one) <= max_size]
    clusters.sort(key=lambda one: -len(one.members))
    curve = Curve(
        [(k, found.best(k).score) for k in found.fits],
        found.k,
        across="Number of clusters, k",
        up="Composite score",
        reading="A clear peak means a clear count.",
        counts=False,
    )
    return Clustering(clusters, curve)


def preprocessed(embeddings: Embeddings) -> np.ndarray:
    points = StandardScaler().fit_transform(embeddings.astype(np.float64))
    if points.shape[1] > DIMENSIONS and len(points) > DIMENSIONS:
        return PCA(DIMENSIONS, random_state=0).fit_transform(points)
    return points


def search(points: np.ndarray, min_size: int) -> Search | None:
    """From two clusters, below which the score is undefined, to as many as could have that size."""
    most = min(MAX_K, max(len(points) // min_size, 2), len(np.unique(points, axis=0)) - 1)
    ks = range(2, most + 1)
    inertias, fits = [np.square(points).sum()], {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor fit scores poorly
        for k in ks:
            means = KMeans(k, n_init=4, random_state=0).fit(points)
            mixture = GaussianMixture(k, max_iter=30, random_state=0)
            labels = mixture.fit(sample_evenly(points, SAMPLE)).predict(points)
            fits[k] = {K_MEANS: _scored(points, means.labels_), GMM: _scored(points, labels)}
            inertias.append(means.inertia_)
    scores = {k: max(fit.score for fit in both.values()) for k, both in fits.items()}
    return Search(fits, choose_k(scores, inertias)) if fits else None


def choose_k(scores: dict[int, float], inertias: list[float]) -> int:
    """`inertias` start at k = 1. The elbow is where they lie furthest under their chord."""
    chord = np.linspace(inertias[0], inertias[-1], len(inertias))
    elbow = max(2, 1 + int(np.argmax(chord - inertias)))
    best = max(scores, key=scores.__getitem__)
    return elbow if scores[elbow] >= ELBOW_SHARE * scores[best] else best


def _scored(points: np.ndarray, labels: Numbers) -> Fit:
    indices = Indices.of(points, labels)
    return Fit(labels, indices.composite if indices else -math.inf)
