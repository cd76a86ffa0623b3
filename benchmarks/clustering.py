"""Discovery, for the real and the simulated benchmarks."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dronewatch.discovery.clustering import linkage
from dronewatch.discovery.clustering.paper import algorithm_1
from dronewatch.experiments.clusters import purity
from dronewatch.frames.frame import Frame
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.site import Site
from dronewatch.site.pool import Pooled

Labelled = Sequence[tuple[Frame, str]]


@contextmanager
def site_of(model: Model) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        yield Site.open_or_start(Path(folder, "site"), Path(folder, "model"))


def clustering_figures(frames: Labelled, model: Model, min_size: int) -> np.ndarray:
    """Purity, adjusted Rand index and count: a row for the default, and one for Algorithm 1.

    A frame is in the largest cluster that has one of its emitters. Purity is over all clustered
    frames. The index is over the unknown links' pooled frames, each alone if it is in no cluster.
    """
    heard = [
        one._replace(frame=n)
        for n, (frame, _) in enumerate(frames)
        for one in analyse(frame, model).unknowns
    ]
    pool, truth = Pooled.of(heard), np.array([label for _, label in frames])
    is_new = np.isin(np.arange(len(frames)), pool.frames) & ~np.isin(
        truth, [one.label for one in model.classes]
    )
    rows = []
    for found in linkage.cluster(pool, model, min_size), algorithm_1(pool.embeddings, min_size):
        numbers = -1 - np.arange(len(frames))
        for number, cluster in reversed(list(enumerate(found.clusters))):
            numbers[pool.frames[cluster.members]] = number
        pure = purity(truth[numbers >= 0], numbers[numbers >= 0])
        rows.append(
            [pure, adjusted_rand_score(truth[is_new], numbers[is_new]), len(found.clusters)]
        )
    return np.array(rows)


def clustering_summary(runs: Sequence[np.ndarray]) -> str:
    return "; ".join(
        f"{name}: purity {rows[:, 0].mean():.3f}, ARI {rows[:, 1].mean():.3f}, counts {rows[:, 2]}"
        for name, rows in zip(["default", "Algorithm 1"], np.swapaxes(runs, 0, 1), strict=True)
    )
