import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch.recognition.gates.search import DIRECTIONS, index_of, nearest_distances


@settings(deadline=None)
@given(
    parts=st.lists(st.integers(1, 2 * DIRECTIONS), min_size=1, max_size=3),
    counts=st.lists(st.integers(1, 80), min_size=1, max_size=4),
    scale=st.sampled_from([1e-3, 1, 1e4]),
    decay=st.sampled_from([0, 0.8, 1]),
    seed=st.integers(0, 100),
)
def test_it_finds_what_measuring_every_example_finds(parts, counts, scale, decay, seed):
    rng, size = np.random.default_rng(seed), sum(parts)
    spreads = scale * rng.permutation(decay ** np.arange(size, dtype=float))
    examples, queries = (
        (rng.normal(size=(n, size)) * spreads).astype("f4") for n in (sum(counts), 5)
    )
    weights = rng.choice([0, 0.3, 1], (len(queries), len(counts), len(parts))).astype("f4")
    index = index_of(examples, np.array(counts), np.eye(size, dtype="f4"), np.cumsum([0, *parts]))
    found = nearest_distances(queries, weights, *index)

    points = queries @ index.to_steps - index.centre
    for number, own in enumerate(np.split(index.points, np.cumsum(counts)[:-1])):
        squares = (points[:, None] - own) ** 2 * weights[:, number, index.parts][:, None]
        nearest = np.sort(squares.sum(axis=2))[:, : np.clip(len(own) // 12, 1, 3)]
        expected = np.sqrt(nearest).mean(axis=1) / index.steps
        assert found[:, number] == pytest.approx(expected, rel=1e-3, abs=1e-4 * scale)
