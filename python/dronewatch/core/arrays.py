"""Array types and tools."""

import io
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Embeddings = NDArray[np.float32]  # of shape (count, dimensions)
Numbers = NDArray[np.int64]
Batch = tuple[np.ndarray, np.ndarray]  # a network's inputs, and its targets
Item = TypeVar("Item")

BATCH = 2000


def sample_evenly(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def sample_list(items: Sequence[Item], most: int) -> list[Item]:
    return [items[index] for index in sample_evenly(np.arange(len(items)), most)]


def shrunk(image: np.ndarray, most: tuple[int, int]) -> np.ndarray:
    """To at most so many rows and columns. By its peaks, so that no short burst is lost."""
    for rows in most:
        if len(image) > rows:
            # Several times faster than `maximum.reduceat`, and a sensor does this.
            edges = np.linspace(0, len(image), rows + 1).astype(int)
            steps = range(np.diff(edges).max())
            image = np.max([image[np.minimum(edges[:-1] + n, edges[1:] - 1)] for n in steps], 0)
        image = image.T
    return image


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


def pack(arrays: dict[str, np.ndarray], compress: bool = True) -> bytes:
    """As the bytes of an .npz file."""
    buffer, save = io.BytesIO(), np.savez_compressed if compress else np.savez
    save(buffer, **arrays)  # type: ignore[arg-type,unused-ignore]
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(data)))
