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
# The paper gives no values for these three.
MAX_K, MIN_PURITY, MAX_SIZE = 12, 0.7, 10_000
# The silhouette needs every pair, and a full covariance many passes.
SAMPLE = 2000


def cluster(pool: Pooled, model: Model, min_size: int) -> Clustering:
    return algorithm_1(pool.embeddings, min_size)


class Fit(NamedTuple):
    score: float
    labels: Numbers


def composite(silhouette: float, harabasz: float, bouldin: float, explained: float) -> float:
    """Equation 6."""
    return 0.4 * silhouette + 0.3 * harabasz / 1000 + 0.2 / (1 + bouldin) + 0.1 * explained


def algorithm_1(
    embeddings: Embeddings, min_size: int, max_size: int = MAX_SIZE, truth: Numbers | None = None
) -> Clustering:
    """The filter on purity needs `truth`. The score is undefined below two clusters."""
    ks = range(2, min(MAX_K, len(np.unique(embeddings, axis=0)) - 1) + 1)
    if len(ks) == 0 or len(embeddings) < min_size:
        return Clustering([], None)
    points = StandardScaler().fit_transform(embeddings.astype(np.float64))
    if points.shape[1] > DIMENSIONS:
        points = PCA(min(DIMENSIONS, len(points)), random_state=0).fit_transform(points)
    inertias, fits = [np.square(points).sum()], {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor fit scores poorly
        for k in ks:
            means = KMeans(k, n_init=4, random_state=0).fit(points)
            mixture = GaussianMixture(k, max_iter=30, random_state=0).fit(
                sample_evenly(points, SAMPLE)
            )
            both = _scored(points, means.labels_), _scored(points, mixture.predict(points))
            fits[k] = max(both, key=lambda fit: fit.score)
            inertias.append(means.inertia_)
    chosen = choose_k({k: fit.score for k, fit in fits.items()}, inertias)
    clusters = []
    for number in range(chosen):
        members = np.flatnonzero(fits[chosen].labels == number)
        if min_size <= len(members) <= max_size and (
            truth is None or np.bincount(truth[members]).max() >= MIN_PURITY * len(members)
        ):
            clusters.append(Cluster(members, None, None))
    clusters.sort(key=lambda one: -len(one.members))
    curve = Curve(
        [(k, fit.score) for k, fit in fits.items()],
        chosen,
        across="Number of clusters, k",
        up="Composite score",
        reading="A clear peak means a clear count.",
        counts=False,
    )
    return Clustering(clusters, curve)


def choose_k(scores: dict[int, float], inertias: list[float]) -> int:
    """`inertias` start at k = 1. The elbow is where they lie furthest under their chord."""
    chord = np.linspace(inertias[0], inertias[-1], len(inertias))
    elbow = max(2, 1 + int(np.argmax(chord - inertias)))
    best = max(scores, key=scores.__getitem__)
    return elbow if scores[elbow] >= ELBOW_SHARE * scores[best] else best


def _scored(points: np.ndarray, labels: Numbers) -> Fit:
    sample = sample_evenly(np.arange(len(points)), SAMPLE)
    if len(np.unique(labels[sample])) < 2:
        return Fit(-math.inf, labels)
    within = sum(
        points[labels == one].var(axis=0).sum() * (labels == one).sum() for one in set(labels)
    )
    score = composite(
        metrics.silhouette_score(points[sample], labels[sample]),
        metrics.calinski_harabasz_score(points, labels),
        metrics.davies_bouldin_score(points, labels),
        1 - within / np.square(points).sum(),
    )
    return Fit(float(score), labels)
