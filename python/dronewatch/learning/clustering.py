"""Find new links among the unknowns.

The gate's own threshold is the ruler, so one link can be one cluster, and strays are none.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance

from dronewatch.gate import Embeddings, Numbers, thin
from dronewatch.model import Model

# Linkage needs memory for every pair, so a larger pool is sampled.
MAX_CLUSTERED = 4000
# All in thresholds of the gate. Members of a cluster are this far apart on average, at most.
SPAN = 2.0
# A cluster that scores under this for a known class, or for a larger new one, is its fringe.
FRINGE = 1.25
# A link's frames are much nearer to each other than to anything known.
CONTRAST = 1.7


class Cluster(NamedTuple):
    members: Numbers
    stability: float | None  # from 0 to 1
    joins: int | None  # the class that it is more of, or None for a new one


class Clustering(NamedTuple):
    clusters: list[Cluster]  # those that were accepted, largest first
    # The default: clusters of enough frames at each cut. The paper: the score at each k.
    curve: list[tuple[float, float]]
    chosen: float | None  # the cut, or k


def find_new_links(
    embeddings: Embeddings, frames: Numbers, model: Model, min_size: int
) -> Clustering:
    """The members of each cluster that spans at least `min_size` frames, largest first."""
    gate = model.gate
    points = gate.whiten(embeddings) / gate.usual_threshold
    links: list[Numbers] = []
    grown = gate
    for members in _clusters(points):
        if len(np.unique(frames[members])) < min_size:
            continue
        sample = thin(members, 300)
        nearest, scores = grown.judge(embeddings[sample])
        gap = np.median(gate.distances(embeddings[sample]).min(axis=1)) / gate.usual_threshold
        if np.median(scores) < FRINGE:
            if (link := np.bincount(nearest).argmax() - len(gate.counts)) >= 0:
                links[link] = np.union1d(links[link], members)
        elif gap >= CONTRAST * _spacing(points[sample], min_size):
            links.append(members)
            grown = grown.with_class(embeddings[members])
    cuts = np.linspace(1, 3, 9).tolist()
    curve = [(cut, float(len(links))) for cut in cuts]
    return Clustering([Cluster(one, 1.0, None) for one in links], curve, SPAN)


def _clusters(points: Embeddings) -> Iterator[Numbers]:
    if len(points) < 2:
        return
    sample = thin(np.arange(len(points)), MAX_CLUSTERED)
    clusters = hierarchy.fcluster(hierarchy.linkage(points[sample], "average"), SPAN, "distance")
    for cluster in np.argsort(-np.bincount(clusters), kind="stable"):
        yield sample[clusters == cluster]


def _spacing(points: Embeddings, min_size: int) -> float:
    """How far a typical member is from its nearest few."""
    nearest = np.sort(distance.cdist(points, points), axis=1)[:, 1 : min(min_size, 4)]
    return float(np.median(nearest.mean(axis=1)))
