"""A flat map of embeddings."""

import numpy as np
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits


def tsne(points: np.ndarray) -> np.ndarray:
    """Each one's two coordinates, from 0 to 1. It needs four points."""
    layout = TSNE(perplexity=min(25, len(points) / 3), max_iter=400, angle=0.7, random_state=0)
    # OpenMP's threads spin while they wait for each other, which on a busy machine takes minutes.
    with threadpool_limits(1):
        places = layout.fit_transform(points).astype(np.float64)
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
