"""Find new links among the unknowns.

The gate's own threshold is the ruler, so one link can be one cluster, and strays are none.
"""

from collections import Counter
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance

from dronewatch.core.arrays import (
    Embeddings,
    Numbers,
    nearest_squares,
    sample_evenly,
    squared_distances,
)
from dronewatch.core.parallel import in_threads
from dronewatch.discovery.clustering import FRINGE, Cluster, Clustering, Curve
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import UNNAMED_HOST
from dronewatch.recognition.thinning import thin_by_density
from dronewatch.site.pool import ANOTHER_INPUT, Pooled

# Linkage needs memory for every pair. The rest of a larger pool follows its nearest neighbour.
MAX_CLUSTERED = 4000
# A cluster is judged on so many members, or a large one would seem tighter than a small one.
PANEL = 40
MEASURED = 600  # of a pool's members, against the model's examples
# Distances are in thresholds of the gate. Members are this far apart on average, at most.
SPAN = 2.0
APART = 1.8  # two tight clusters that are further apart than this are two links
CUTS = np.arange(0.5, 4.01, 0.25)
# Known traffic is spoilt in the same way now and then, and at one place that piles up. So a
# cluster this near to something known must be heard more often than every so many frames.
NEAR, SPORADIC = 1.5, 3
# A member is stable if what is known lies this many times further off than its fellows.
CONTRAST = 1.4
STABLE = 0.5  # the share of such members that a cluster needs
# A cluster is a by-product if this share of it comes and goes with something else.
IN_STEP = 0.6


def cluster(pool: Pooled, model: Model, min_size: int) -> Clustering:
    if len(pool.ids) < 2:
        return Clustering([], None)
    points, tree, leaders = _linked(pool, model)
    numbers = hierarchy.fcluster(tree, SPAN, "distance")[leaders]
    large = (one for one, size in Counter(numbers.tolist()).most_common() if size >= min_size)
    groups = (np.flatnonzero(numbers == one) for one in large)

    accepted: list[Cluster] = []
    parts = (part for group in groups for part in _parts(group, pool, points))
    judged = in_threads(partial(_as_cluster, one, pool, points, model, min_size) for one in parts)
    for new in filter(None, judged):
        for place, larger in enumerate(accepted):
            if _is_piece(new.members, larger.members, pool, points):
                accepted[place] = larger._replace(members=np.union1d(larger.members, new.members))
                break
        else:
            accepted.append(new)
    return Clustering(accepted, _curve(tree, leaders, min_size))


def curve(pool: Pooled, model: Model, min_size: int) -> Curve | None:
    return _curve(*_linked(pool, model)[1:], min_size) if len(pool.ids) > 1 else None


def _linked(pool: Pooled, model: Model) -> tuple[Embeddings, np.ndarray, Numbers]:
    """The pool's points, the tree of a sample of them, and each point's nearest leaf."""
    points = model.gate.project(pool.embeddings) / model.gate.usual_threshold
    sample = thin_by_density(pool.embeddings, MAX_CLUSTERED, model.gate)
    tree = hierarchy.linkage(_pairwise(points[sample]), "average")
    leaders, rest = np.empty(len(points), np.int64), np.delete(np.arange(len(points)), sample)
    leaders[sample] = np.arange(len(sample))
    if len(rest):
        leaders[rest] = nearest_squares(points[rest], points[sample])[0]
    return points, tree, leaders


def _curve(tree: np.ndarray, leaders: Numbers, min_size: int) -> Curve:
    """In one pass over the merges, because SciPy checks the whole tree again for each cut."""
    sizes = np.bincount(leaders, minlength=len(tree) + 1).tolist()
    counts = [sum(size >= min_size for size in sizes)]  # of large clusters, after each merge
    for one, other in tree[:, :2].astype(int).tolist():
        sizes.append(sizes[one] + sizes[other])
        parts = (sizes[one] >= min_size) + (sizes[other] >= min_size)
        counts.append(counts[-1] - parts + (sizes[-1] >= min_size))
    merges = np.searchsorted(tree[:, 2], CUTS, "right")
    return Curve(
        [(float(cut), float(counts[done])) for cut, done in zip(CUTS, merges, strict=True)],
        chosen=SPAN,
        across="Cut, in thresholds of the gate",
        up=f"Clusters of {min_size} frames or more",
        reading="A long plateau around the chosen cut means a clear count.",
        counts=True,
    )


def _pairwise(points: Embeddings) -> np.ndarray:
    """As SciPy's `pdist`, in a third of its time."""
    centred = points - points.mean(axis=0)
    squares = distance.squareform(squared_distances(centred, centred), checks=False)
    return np.sqrt(squares.clip(0), dtype=np.float64)


def _parts(members: Numbers, pool: Pooled, points: Embeddings) -> list[Numbers]:
    """Two tight links can lie within one span. A link's own modes are looser, or share frames."""
    some = sample_evenly(members, 10 * PANEL)
    halves = hierarchy.fcluster(hierarchy.linkage(points[some], "ward"), 2, "maxclust")
    sides = some[halves == 1], some[halves == 2]
    if (
        min(map(len, sides)) < max(5, len(some) / 10)
        or np.isin(*(pool.frames[one] for one in sides)).any()
    ):
        return [members]
    to_first, to_second = (_spacing(points, members, side) for side in sides)
    own, other = np.minimum(to_first, to_second), np.maximum(to_first, to_second)
    parts = to_first < to_second, to_first >= to_second
    if all(
        one.any() and np.median(other[one]) > max(APART, 3 * np.median(own[one])) for one in parts
    ):
        return sorted((members[one] for one in parts), key=len, reverse=True)
    return [members]


def _as_cluster(
    members: Numbers, pool: Pooled, points: Embeddings, model: Model, min_size: int
) -> Cluster | None:
    """The cluster without its strays, if it is a new link or more of a discovered one."""
    own = pool.only(members)
    distances = _distances(own, points[members], model, len(pool.ids)) / model.gate.usual_threshold
    gaps, spacing = distances.min(axis=1), _spacing(points, members, members)
    kept, stability = members[spacing < gaps], float(np.mean(CONTRAST * spacing < gaps))
    if stability < STABLE or len(np.unique(pool.frames[kept])) < min_size:
        return None
    if np.median(gaps) < NEAR and _is_sporadic(pool.moments[kept]):
        return None
    ((host, count),) = Counter(own.hosts).most_common(1)
    labels = [link.label for link in model.classes]
    nearest = int(np.bincount(distances.argmin(axis=1)).argmax())
    if host in labels and count > IN_STEP * len(members):
        owner = labels.index(host)
    elif np.median(gaps) < FRINGE and model.classes[nearest].kind != "ambient":
        owner = nearest
    else:
        return Cluster(kept, stability, None)
    # A class that was trained, or that a person added, is left as it was made.
    return Cluster(kept, stability, owner) if model.classes[owner].is_discovered else None


def _distances(own: Pooled, points: Embeddings, model: Model, pooled: int) -> np.ndarray:
    """From each class. In a large pool, most members take those of a neighbour, to save seconds."""
    if own.distances is not None:
        return own.distances
    count = max(MEASURED * len(points) // pooled, PANEL // 2)
    some = sample_evenly(np.arange(len(points)), count)
    measured = model.distances(own.embeddings[some], own.freqs[some])
    return measured[distance.cdist(points, points[some]).argmin(axis=1)]


def _is_sporadic(moments: Numbers) -> bool:
    """Recordings of a frame each cannot tell."""
    steps = np.diff(np.unique(moments))
    within = steps[steps < ANOTHER_INPUT // 2]
    return len(within) > len(steps) / 2 and bool(np.median(within) > SPORADIC)


def _is_piece(members: Numbers, larger: Numbers, pool: Pooled, points: Embeddings) -> bool:
    """Whether it lies close to the larger, or the same transmission, such as a sideband."""
    if np.median(_spacing(points, sample_evenly(members, PANEL), larger)) < APART:
        return True
    shared = np.isin(pool.frames[members], pool.frames[larger]).mean()
    in_step = max(np.mean(pool.hosts[one] == UNNAMED_HOST) for one in (members, larger))
    return bool(shared > IN_STEP and in_step > IN_STEP)


def _spacing(points: Embeddings, these: Numbers, members: Numbers) -> np.ndarray:
    """How far each of these is from its nearest few on a panel of the members."""
    panel = sample_evenly(members, PANEL)
    distances = distance.cdist(points[these], points[panel])
    distances[these[:, None] == panel] = np.inf
    return np.sort(distances, axis=1)[:, : np.clip(len(panel) // 4, 1, 3)].mean(axis=1)
