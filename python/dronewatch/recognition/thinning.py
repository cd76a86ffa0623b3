"""Thin a set of embeddings so that a constant emitter cannot crowd out a rare one."""

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly, squared_distances
from dronewatch.recognition.gates.base import Gate

# A kind of emitter is thinned, on average, no further than this while others can go instead.
DENSE = 60
SAMPLE, BATCH = 2000, 250


def thin_by_density(embeddings: Embeddings, limit: int, gate: Gate) -> Numbers:
    """Return the indices of at most `limit` embeddings.

    Those in dense regions are dropped first, then the oldest.
    """
    if len(embeddings) <= limit:
        return np.arange(len(embeddings))
    density = _neighbour_counts(embeddings, gate) * np.random.default_rng(0).random(len(embeddings))
    age = np.linspace(1, 0, len(embeddings))
    return np.sort(np.argsort(np.where(density > DENSE, density, age))[:limit])


def _neighbour_counts(embeddings: Embeddings, gate: Gate) -> np.ndarray:
    """About how many lie near each, going by the spread of the model's own examples."""
    sample = sample_evenly(embeddings, SAMPLE)
    reach = np.einsum("ij,ij->i", gate.examples, gate.examples).mean() / 3
    counts = [
        (squared_distances(embeddings[first : first + BATCH], sample) < reach).sum(axis=1)
        for first in range(0, len(embeddings), BATCH)
    ]
    return np.concatenate(counts) * len(embeddings) / len(sample)
