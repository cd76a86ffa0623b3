"""Clusterers: each finds the new links among a pool's unknowns."""

from pkgutil import resolve_name

from dronewatch.discovery.clustering.base import Clustering
from dronewatch.recognition.model import Model
from dronewatch.site.pool import Pooled

# By name, so that a sensor does not wait for the libraries of clusterers that it never uses.
CLUSTERERS = {
    "linkage": "dronewatch.discovery.clustering.linkage:LinkageClusterer",
    "paper": "dronewatch.discovery.clustering.paper:PaperClusterer",
}


def cluster(pool: Pooled, model: Model, min_size: int) -> Clustering:
    """By the clusterer of the model's recipe."""
    return resolve_name(CLUSTERERS[model.recipe.clusterer])().cluster(pool, model, min_size)
