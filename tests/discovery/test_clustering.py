import numpy as np
import pytest
from clouds import DIMENSIONS, cloud, fitted, modelled
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from dronewatch.discovery.clustering import linkage
from dronewatch.discovery.clustering.paper import Indices, algorithm_1, choose_k
from dronewatch.recognition.manifest import LinkClass
from dronewatch.site.pool import Pooled


def discovered(*parts, min_size=10, per_frame=1, every=1):
    pool = np.concatenate(parts)
    frames = np.arange(len(pool)) // per_frame
    classes = [LinkClass(label=label, kind="drone") for label in "abc"]
    model = modelled(classes)
    found = linkage.cluster(
        Pooled(frames, frames, pool, np.full(len(pool), None), frames * every, frames * np.nan),
        model,
        min_size,
    )
    return [one.members for one in found.clusters]


@given(st.integers(5, 1500), st.integers(3, 11))
def test_one_new_link_is_one_cluster_whatever_the_pools_size(count, centre):
    (members,) = discovered(cloud(centre, count, spread=0.2), min_size=5)
    assert len(members) >= 0.95 * count


def test_several_links_are_told_apart_among_strays():
    strays = np.random.default_rng(1).standard_normal((300, DIMENSIONS)).astype(np.float32)
    found = discovered(*(cloud(4 + n, size, 0, 0.2) for n, size in enumerate([40, 20, 9])), strays)
    assert [members.tolist() for members in found] == [list(range(40)), list(range(40, 60))]


def test_known_frames_rejected_by_chance_make_no_class():
    known = cloud(0, 20_000, seed=1)
    rejected = known[~fitted().predict(known).accepted]
    assert len(rejected) > 100
    assert discovered(rejected) == []


def test_fragments_of_few_frames_make_no_class():
    assert discovered(cloud(4, 40), per_frame=10) == []


def test_a_rare_link_is_found_beside_one_that_fills_the_pool():
    found = discovered(cloud(4, 9000, spread=0.2), cloud(5, 10, spread=0.2))
    assert [len(members) for members in found] == pytest.approx([9000, 10], rel=0.01)


def test_a_cluster_near_a_known_link_must_be_heard_steadily():
    gate = fitted()
    shift = np.eye(DIMENSIONS, dtype="f4")[-1] * 8 * 1.3 * gate.usual_threshold
    near = cloud(0, 40, spread=0.1) + shift
    assert len(discovered(near)) == 1
    assert discovered(near, every=9) == []
    assert len(discovered(cloud(4, 40, spread=0.1), every=9)) == 1


@pytest.mark.parametrize(("ids", "joins"), [(("new-1",), [0]), (("added-1",), []), ((), [])])
def test_a_links_fringe_joins_only_a_class_that_was_discovered(ids, joins):
    gate, places = fitted(), np.arange(40)
    fringe = (
        cloud(0, 40, spread=0.05) + np.eye(DIMENSIONS, dtype="f4")[-1] * 7 * gate.usual_threshold
    )
    model = modelled([LinkClass(label="a", kind="drone", ids=ids)] * 3, gate)
    found = linkage.cluster(
        Pooled(places, places, fringe, np.full(40, None), places, places * np.nan), model, 10
    )
    assert [one.joins for one in found.clusters] == joins


def test_noise_makes_no_class():
    assert discovered(np.random.default_rng(1).standard_normal((3000, DIMENSIONS), "f4")) == []


def test_the_papers_score_gives_its_second_table():
    assert Indices(0.444, 1399.6, 0.947, 0.698).composite == pytest.approx(0.770, abs=1e-3)
    assert Indices(0.388, 1222.7, 1.234, 0.702).composite == pytest.approx(0.682, abs=1e-3)


def test_the_elbow_wins_if_it_has_nine_tenths_of_the_best_score():
    inertias = [100, 60, 20, 18, 17]
    assert choose_k({2: 0.5, 3: 0.91, 4: 0.8, 5: 1.0}, inertias) == 3
    assert choose_k({2: 0.5, 3: 0.89, 4: 0.8, 5: 1.0}, inertias) == 5


def test_algorithm_1_finds_k_and_filters_by_size():
    sizes = [90, 70, 50, 30]
    pool = np.tile(np.concatenate([cloud(n, size, 0, 0.1) for n, size in enumerate(sizes)]), 2)
    for filters, expected in [
        ({"min_size": 10}, sizes),
        ({"min_size": 40, "max_size": 80}, [70, 50]),
    ]:
        found = algorithm_1(pool, **filters)
        assert (found.curve.chosen, [len(one.members) for one in found.clusters]) == (4, expected)


def test_the_curve_counts_the_large_clusters_at_each_cut():
    points = np.concatenate([cloud(4 + n, size, 0, 0.2) for n, size in enumerate([40, 20, 9])])
    frames, model = np.arange(69), modelled([LinkClass(label=one, kind="drone") for one in "abc"])
    pool = Pooled(frames, frames, points, np.full(69, None), frames, frames * np.nan)
    tree = hierarchy.linkage(model.gate.project(points) / model.gate.usual_threshold, "average")
    sizes = [np.bincount(hierarchy.fcluster(tree, cut, "distance")) for cut in linkage.CUTS]
    curve = linkage.curve(pool, model, 10)
    assert [count for _, count in curve.points] == [(one >= 10).sum() for one in sizes]
    assert dict(curve.points)[curve.chosen] == 2
    assert curve == linkage.cluster(pool, model, 10).curve
