"""Clusterers: each is a module whose `cluster` and `curve` are called like those here."""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from dronewatch.core.arrays import Numbers
from dronewatch.recognition.model import Model
from dronewatch.site.pool import Pooled

# A cluster that is nearer than this many of the gate's thresholds to a known link is its fringe.
FRINGE = 1.2


class Cluster(NamedTuple):
    members: Numbers
    stability: float | None  # from 0 to 1
    joins: int | None  # the class that it is more of, or None for a new one


class Curve(NamedTuple):
    """What the number of clusters was chosen from, for a reader."""

    points: list[tuple[float, float]]
    chosen: float
    across: str  # the names of the axes
    up: str
    reading: str  # how to read it
    counts: bool  # whether its heights are whole numbers. Otherwise its places are.


class Clustering(NamedTuple):
    clusters: list[Cluster]  # those that were accepted, largest first
    curve: Curve | None


def cluster(pool: Pooled, model: Model, min_size: int) -> Clustering:
    """Find the links among these unknowns that are in `min_size` frames or more."""
    return _clusterer(model).cluster(pool, model, min_size)


def curve(pool: Pooled, model: Model, min_size: int) -> Curve | None:
    """That of `cluster`, which can be far less work."""
    return _clusterer(model).curve(pool, model, min_size)


def _clusterer(model: Model) -> ModuleType:
    # Only now, so that a sensor does not wait for the libraries of clusterers that it never uses.
    return import_module(f"{__name__}.{model.recipe.clusterer}")
