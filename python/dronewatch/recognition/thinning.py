"""Thin a set of embeddings so that a constant emitter cannot crowd out a rare one."""

import numpy as np

from dronewatch.recognition.gates.neighbour import Embeddings, Gate, Numbers, sample_evenly

# A kind of emitter is thinned, on average, no further than this while others can go instead.
CROWD = 60
SAMPLE, BATCH = 2000, 2000


def thin_by_density(embeddings: Embeddings, most: int, gate: Gate) -> Numbers:
    """Which to keep. The most crowded go first, evenly; after them, the earliest."""
    if len(embeddings) <= most:
        return np.arange(len(embeddings))
    pressure = _lookalikes(embeddings, gate) * np.random.default_rng(0).random(len(embeddings))
    age = np.linspace(1, 0, len(embeddings))
    return np.sort(np.argsort(np.where(pressure > CROWD, pressure, age))[:most])


def _lookalikes(embeddings: Embeddings, gate: Gate) -> np.ndarray:
    """About how many lie near each, going by the spread of the model's own examples."""
    sample, reach = (
        sample_evenly(embeddings, SAMPLE),
        np.square(gate.examples).sum(axis=1).mean() / 3,
    )
    counts = [
        (squared_distances(embeddings[first : first + BATCH], sample) < reach).sum(axis=1)
        for first in range(0, len(embeddings), BATCH)
    ]
    return np.concatenate(counts) * len(embeddings) / len(sample)


def squared_distances(some: Embeddings, others: Embeddings) -> np.ndarray:
    squares = some @ (-2 * others.T)
    squares += np.square(some).sum(axis=1, keepdims=True)
    squares += np.square(others).sum(axis=1)
    return squares


def nearest_squares(some: Embeddings, others: Embeddings) -> tuple[Numbers, np.ndarray]:
    """Each one's nearest among the others, and the squared distance to it."""
    batches = (some[first : first + BATCH] for first in range(0, len(some), BATCH))
    nearest = np.concatenate([squared_distances(one, others).argmin(axis=1) for one in batches])
    return nearest, np.square(some - others[nearest]).sum(axis=1)
