import numpy as np
import pytest
from scipy.spatial import KDTree

from dronewatch.reports.tsne import tsne


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_clusters_stay_apart_on_any_scale(scale):
    rng, labels = np.random.default_rng(0), np.arange(120) % 6
    places = tsne(scale * (rng.normal(size=(6, 30))[labels] + rng.normal(0, 0.3, (120, 30))))
    assert (labels[KDTree(places).query(places, 10)[1]] == labels[:, None]).all()
    assert (places.min(), places.max()) == (0, 1)


@pytest.mark.parametrize("points", [np.ones((4, 3)), np.eye(4), np.eye(2).repeat(40, axis=0)])
def test_few_or_equal_points_have_places(points):
    assert np.isfinite(tsne(points)).all()
