"""A flat map of embeddings, by exact t-SNE with scikit-learn's schedule.

For the hundreds of points on a page, a few passes over all pairs cost far less than its tree does.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from dronewatch.core.arrays import squared_distances

PERPLEXITY, RATE = 25, 50
# The steps, the factor on attraction, and the momentum: first clusters form, and then they settle.
STAGES = (250, 12, 0.5), (150, 1, 0.8)


def tsne(points: np.ndarray) -> np.ndarray:
    """Each one's two coordinates, from 0 to 1. It needs four points."""
    centred = (points - points.mean(axis=0)).astype(np.float32)
    centred /= np.abs(centred).max() or 1
    # BLAS's threads spin while they wait for each other, which on a busy machine takes minutes.
    with threadpool_limits(1):
        affinities, places = _affinities(centred), _start(centred)
        for steps, factor, momentum in STAGES:
            wanted, step, gains = factor * affinities, np.zeros_like(places), np.ones_like(places)
            for _ in range(steps):
                gradient = _gradient(wanted, places)
                gains = np.where(step * gradient < 0, gains + 0.2, gains * 0.8).clip(0.01)
                step = momentum * step - RATE * gains * gradient
                places += step
    places = places.astype(np.float64)
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)


def _affinities(points: np.ndarray) -> np.ndarray:
    """Of each pair. Bisection finds the Gaussian that gives each point its perplexity."""
    perplexity = min(PERPLEXITY, len(points) / 3)
    squares = squared_distances(points, points).astype(np.float64)
    np.fill_diagonal(squares, np.inf)
    nearest = squares.argsort(axis=1)[:, : min(len(points) - 1, int(3 * perplexity))]
    near = np.take_along_axis(squares, nearest, axis=1)
    near = near - near[:, :1]
    sharpness = np.zeros((len(points), 1))  # its logarithm
    for move in 16 / 2 ** np.arange(20):
        shares = np.exp(-(scaled := near * np.exp(sharpness)))
        shares /= (total := shares.sum(axis=1, keepdims=True))
        entropy = np.log(total) + (shares * scaled).sum(axis=1, keepdims=True)
        sharpness += move * np.sign(entropy - np.log(perplexity))
    pairs = np.zeros(squares.shape, np.float32)
    np.put_along_axis(pairs, nearest, shares / (2 * len(points)), axis=1)
    return pairs + pairs.T


def _start(points: np.ndarray) -> np.ndarray:
    """The two principal components, close together."""
    places = np.linalg.svd(points, full_matrices=False)[0][:, :2]
    return np.ascontiguousarray(places * np.float32(1e-4 * len(points) ** 0.5))


def _gradient(affinities: np.ndarray, places: np.ndarray) -> np.ndarray:
    squares, ones = np.square(places).sum(axis=1), np.ones(len(places), np.float32)
    # 1 + the squared distance, as one product.
    kernel = np.column_stack([places, 1 + squares, ones]) @ np.vstack(
        [-2 * places.T, ones, squares]
    )
    np.reciprocal(kernel, out=kernel)
    np.fill_diagonal(kernel, 0)
    pulls = kernel / -kernel.sum()
    pulls += affinities
    pulls *= kernel
    return 4 * ((pulls @ ones)[:, None] * places - pulls @ places)
