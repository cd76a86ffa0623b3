"""The mean distance to each class's nearest examples, without reading most of them.

Along the few directions in which the examples differ most, a distance can only be shorter than it
is in full. That rules out all but a few examples in a hundred, and the answer stays exact.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.core.compiled import compiled
from dronewatch.recognition.gates.base import Floats

Points = NDArray[np.int16]

NEIGHBOURS = 3
# A class of few examples would be punished for its rarer modes, so it gets fewer neighbours.
EXAMPLES_PER_NEIGHBOUR = 12
# Reading the examples from memory takes longer than the sums, so they are held in 16 bits.
STEPS_PER_UNIT, MOST_STEPS = 4096, 32767
DIRECTIONS, TOGETHER = 32, 4  # in a sketch, and in one pass over the sketches
STUDIED = 2000  # examples, to find those directions
_FAR = np.float32(1e30)


class Index(NamedTuple):
    """An embedding's dimensions come in parts, each of which a query weighs for each class."""

    to_steps: Floats  # the map from an embedding to a point, before `centre` is taken from it
    centre: Floats
    steps: float  # in a unit
    points: Points  # a row for each example
    parts: Numbers  # of each of their columns
    to_sketch: Floats  # the map from a point to its sketch
    shrunk: float  # the length in a sketch of a step along its directions
    sketches: Points  # a column for each example, so that the inner loop runs along memory
    sketch_parts: Numbers
    counts: Numbers  # of each class's examples


def index_of(examples: Embeddings, counts: Numbers, whitening: Floats, edges: Numbers) -> Index:
    """`edges` are where the parts start and end."""
    whitening = whitening[:, : edges[-1]]
    points = examples @ whitening
    # Whole units, which is zero for the encoder's embeddings. Others may lie anywhere.
    centre = np.trunc(points.mean(axis=0))
    points -= centre
    # In place, because a running sensor does this for each new version.
    furthest = max(points.max(), -points.min())
    steps = np.float32(min(STEPS_PER_UNIT, MOST_STEPS / (furthest + 1e-9)))
    points *= steps
    points.round(out=points)
    parts = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    directions, sketch_parts = _directions(sample_evenly(points, STUDIED), edges, parts)
    sketches = points @ directions
    shrunk = MOST_STEPS / max(float(np.abs(sketches).max()), MOST_STEPS)
    return Index(
        (whitening * steps).astype(np.float32),
        (centre * steps).astype(np.float32),
        float(steps),
        points.astype(np.int16),
        parts,
        directions * np.float32(shrunk),
        shrunk,
        (sketches * shrunk).T.round().astype(np.int16, "C"),
        sketch_parts,
        counts,
    )


def _directions(points: Floats, edges: Numbers, parts: Numbers) -> tuple[Floats, Numbers]:
    """The principal axes of most variance, as columns, and the one part that each lies in."""
    centred = (points - points.mean(axis=0)).astype(np.float64)
    size = max(edges[-1], DIRECTIONS)
    axes, variances = np.zeros((edges[-1], size), np.float32), np.zeros(size)
    for part in (slice(*ends) for ends in pairwise(edges)):
        variances[part], axes[part, part] = np.linalg.eigh(centred[:, part].T @ centred[:, part])
    widest = np.argsort(-variances)[:DIRECTIONS]
    return np.ascontiguousarray(axes[:, widest]), np.resize(parts, size)[widest]


@compiled(nogil=True, fastmath=True)
def nearest_distances(embeddings: Embeddings, weights: Floats, *fields: Any) -> Floats:
    """Of shape (embeddings, classes), as `weights` is before its parts. Then the `Index`."""
    index = Index(*fields)
    distances = np.empty((len(embeddings), len(index.counts)), np.float32)
    for row, embedding in enumerate(embeddings):
        point = _mapped(embedding, index.to_steps) - index.centre
        sketch, start = _mapped(point, index.to_sketch), 0
        for column, count in enumerate(index.counts):
            weight, points = weights[row, column], index.points[start : start + count]
            bounds = _bounds(sketch, weight[index.sketch_parts], index.sketches, start, count)
            mean = _mean_of_nearest(point, weight[index.parts], points, bounds, index.shrunk)
            distances[row, column], start = mean / index.steps, start + count
    return distances


@compiled(fastmath=True)
def _mapped(vector: Floats, matrix: Floats) -> Floats:
    """Not by BLAS, whose threads would then spin on the other cores until the next frame."""
    total = np.zeros(matrix.shape[1], np.float32)
    for row, value in enumerate(vector):
        for column in range(len(total)):
            total[column] += value * matrix[row, column]
    return total


@compiled(fastmath=True)
def _bounds(sketch: Floats, weights: Floats, sketches: Points, start: int, count: int) -> Floats:
    """The squared distance between this sketch and each of a class's."""
    squares = np.zeros(count, np.float32)
    for first in range(0, DIRECTIONS, TOGETHER):
        lines = sketches[first : first + TOGETHER]
        a, b, c, d = lines[0, start:], lines[1, start:], lines[2, start:], lines[3, start:]
        at_a, at_b, at_c, at_d = sketch[first : first + TOGETHER]
        by_a, by_b, by_c, by_d = weights[first : first + TOGETHER]
        for index in range(count):
            squares[index] += (
                by_a * (np.float32(a[index]) - at_a) ** 2
                + by_b * (np.float32(b[index]) - at_b) ** 2
                + by_c * (np.float32(c[index]) - at_c) ** 2
                + by_d * (np.float32(d[index]) - at_d) ** 2
            )
    return squares


@compiled(fastmath=True)
def _mean_of_nearest(
    point: Floats, weights: Floats, points: Points, bounds: Floats, shrunk: float
) -> float:
    """Those that seem nearest are measured first, so that the rest have a hard test."""
    neighbours = min(max(len(points) // EXAMPLES_PER_NEIGHBOUR, 1), NEIGHBOURS)
    nearest = np.full(neighbours, _FAR)
    for place in _least(bounds, neighbours):
        _insert(_square(point, weights, points, place), nearest)
        bounds[place] = 2 * _FAR
    limit = _limit(nearest[-1], shrunk)
    for index in range(len(bounds)):
        if bounds[index] <= limit:
            square = _square(point, weights, points, index)
            if square < nearest[-1]:
                _insert(square, nearest)
                limit = _limit(nearest[-1], shrunk)
    return np.sqrt(nearest).sum() / neighbours


@compiled(fastmath=True)
def _least(bounds: Floats, count: int) -> Numbers:
    """The places of so many, or of all if they are fewer."""
    count = min(count, len(bounds))
    places, least, worst = np.arange(count), np.full(count, _FAR), _FAR
    for index in range(len(bounds)):
        if bounds[index] < worst:
            rank = least.argmax()
            places[rank], least[rank] = index, bounds[index]
            worst = least.max()
    return places


@compiled(fastmath=True)
def _limit(square: np.float32, shrunk: float) -> np.float32:
    """The highest bound of a nearer example. Rounding moves a sketch by under one in each axis."""
    return np.float32((shrunk * math.sqrt(square) + math.sqrt(DIRECTIONS)) ** 2)


@compiled(fastmath=True)
def _square(point: Floats, weights: Floats, points: Points, index: int) -> np.float32:
    square = np.float32(0)
    for axis in range(len(point)):
        square += weights[axis] * (np.float32(points[index, axis]) - point[axis]) ** 2
    return square


@compiled()
def _insert(value: np.float32, ranked: Floats) -> None:
    for rank in range(len(ranked)):
        ranked[rank], value = min(ranked[rank], value), max(ranked[rank], value)
