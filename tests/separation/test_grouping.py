import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from dronewatch.separation.grouping import _ambience, _average_linkage


@given(st.integers(2, 16), st.integers(0, 1000))
def test_the_clusters_are_scipys_numbered_as_they_first_appear(count, seed):
    rng = np.random.default_rng(seed)
    alike, order = rng.uniform(-1, 0.8, count * (count - 1) // 2), rng.permutation(count)
    clusters = hierarchy.fcluster(hierarchy.linkage(1 - alike, "average"), 1, "distance")
    numbers = list(dict.fromkeys(clusters[order]))
    found = _average_linkage(order, squareform(alike).astype(np.float32))
    assert found.tolist() == [numbers.index(one) for one in clusters]


@given(st.floats(2**-10, 2**30, width=32), st.floats(-(2**30), 2**30, width=32))
def test_any_logits_give_a_finite_ambience(real, ambient):
    assert np.isfinite(_ambience(np.array([0]), np.float32([real]), np.float32([ambient]))).all()
