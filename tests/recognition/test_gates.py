import functools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from dronewatch.discovery.clustering.linkage import find_new_links
from dronewatch.discovery.clustering.paper import algorithm_1, choose_k, composite
from dronewatch.recognition.gates.calibration import fit_gate
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.model import LinkClass
from dronewatch.recognition.networks import LEARNED
from dronewatch.site.pool import Pooled
from dronewatch.training.attribution import attribute
from dronewatch.training.extraction import EmitterTable

DIMENSIONS = LEARNED
CENTRES = np.random.default_rng(0).standard_normal((12, DIMENSIONS))


def cloud(centre, count, seed=0, spread=0.32):
    """As real embeddings lie: mostly along a few axes, and some more spoilt than others."""
    rng = np.random.default_rng([centre, seed])
    axes = np.geomspace(1, 0.05, DIMENSIONS)
    offsets = rng.standard_normal((count, DIMENSIONS)) * axes / np.sqrt(np.mean(axes**2))
    return (CENTRES[centre] + spread * offsets * rng.lognormal(-0.2, 0.3, (count, 1))).astype("f4")


def sightings(*parts):
    """Each part is embeddings and their label. The nth of a label's parts share its nth frame."""
    labels = np.concatenate([np.full(len(part), label) for part, label in parts])
    places = np.concatenate([np.arange(len(part)) for part, _ in parts])
    embeddings = np.concatenate([part for part, _ in parts])
    return embeddings, EmitterTable(
        np.arange(len(labels)), labels, labels * 10**6 + places, places % 5
    )


@functools.cache
def fitted(accept=0.98, sizes=(300, 300, 300)):
    embeddings, seen = sightings(*((cloud(label, size), label) for label, size in enumerate(sizes)))
    return fit_gate(embeddings, seen, seen.labels, len(sizes), accept, range(5))


def test_distance_is_mahalanobis_to_the_three_nearest_examples():
    gate, queries = fitted(), cloud(1, 5, seed=1)
    inverse = gate.whitening @ gate.whitening.T
    expected = np.sort(cdist(queries, cloud(1, 300), "mahalanobis", VI=inverse))[:, :3].mean(axis=1)
    assert gate.distances(queries)[:, 1] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("accept", [0.9, 0.95, 0.98])
def test_it_accepts_the_share_asked_for_and_rejects_strangers(accept):
    gate = fitted(accept)
    classes, scores = gate.judge(cloud(2, 2000, seed=1))
    assert (classes == 2).all()
    assert np.mean(scores < 1) == pytest.approx(accept, abs=0.02)
    assert (gate.judge(cloud(5, 100))[1] > 1).all()


def test_it_holds_with_five_frames_a_class_beside_twenty_thousand():
    gate = fitted(0.95, (5, 40, 300, 20_000))
    for label in range(4):
        classes, scores = gate.judge(cloud(label, 1000, seed=1))
        assert np.mean((classes == label) & (scores < 1)) >= 0.85
    assert (gate.judge(cloud(5, 100))[1] > 1).all()


def test_the_papers_gate_is_mahalanobis_to_each_mean_at_three_sigma():
    classes, queries = [cloud(0, 400), cloud(1, 400)], cloud(1, 5, seed=1)

    def distances(points):
        inverse = np.linalg.inv(np.cov(classes[1].T, bias=True))
        return cdist(points, classes[1].mean(axis=0)[None], "mahalanobis", VI=inverse)[:, 0]

    threshold = distances(classes[1]).mean() + 3 * distances(classes[1]).std()
    nearest, scores = GaussianGate.fit(classes).judge(queries)
    assert (nearest == 1).all()
    assert scores == pytest.approx(distances(queries) / threshold, rel=1e-2)


def test_a_new_class_changes_no_old_answer():
    gate, old = fitted(), cloud(0, 100, seed=1)
    newer = gate.with_class(cloud(5, 30))
    assert np.allclose(newer.judge(old), gate.judge(old))
    assert (newer.judge(cloud(5, 50, seed=1))[0] == 3).all()


@pytest.mark.parametrize("labels", [2, 5])
def test_clutter_under_every_label_is_background_even_where_the_link_is_absent(labels):
    links = [(cloud(label, 30), label) for label in range(labels)]
    clutter = [(cloud(9, 60, seed=label), label) for label in range(labels)]
    embeddings, seen = sightings(*links, *clutter)
    classes = attribute(embeddings, seen, labels, np.zeros(len(embeddings), bool))
    assert np.array_equal(classes[: 30 * labels], seen.labels[: 30 * labels])
    assert np.mean(classes[30 * labels :] == labels) > 0.3
    assert np.mean(classes[30 * labels :] == seen.labels[30 * labels :]) < 0.02


def test_two_links_of_one_aircraft_are_both_its_class():
    embeddings, seen = sightings((cloud(0, 30), 0), (cloud(1, 30), 0), (cloud(2, 30), 1))
    assert np.array_equal(attribute(embeddings, seen, 2, np.zeros(90, bool)), seen.labels)


def test_familiar_traffic_under_one_label_is_background_unless_it_is_all_there_is():
    embeddings, seen = sightings((cloud(0, 30), 0), (cloud(1, 30), 0), (cloud(2, 30), 1))
    classes = attribute(embeddings, seen, 2, familiar=np.arange(90) >= 30)
    assert classes.tolist() == [0] * 30 + [2] * 30 + [1] * 30


def discovered(*parts, min_size=10, per_frame=1, every=1):
    pool = np.concatenate(parts)
    frames = np.arange(len(pool)) // per_frame
    classes = [LinkClass(label=label, kind="drone") for label in "abc"]
    model = SimpleNamespace(gate=fitted(), classes=classes)
    found = find_new_links(
        Pooled(frames, frames, pool, np.full(len(pool), None), frames * every), model, min_size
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
    rejected = known[fitted().judge(known)[1] >= 1]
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


def test_noise_makes_no_class():
    assert discovered(np.random.default_rng(1).standard_normal((3000, DIMENSIONS), "f4")) == []


def test_the_papers_score_gives_its_second_table():
    assert composite(0.444, 1399.6, 0.947, 0.698) == pytest.approx(0.770, abs=1e-3)
    assert composite(0.388, 1222.7, 1.234, 0.702) == pytest.approx(0.682, abs=1e-3)


def test_the_elbow_wins_if_it_has_nine_tenths_of_the_best_score():
    inertias = [100, 60, 20, 18, 17]
    assert choose_k({2: 0.5, 3: 0.91, 4: 0.8, 5: 1.0}, inertias) == 3
    assert choose_k({2: 0.5, 3: 0.89, 4: 0.8, 5: 1.0}, inertias) == 5


def test_algorithm_1_finds_k_and_filters_by_size_and_purity():
    sizes = [90, 70, 50, 30]
    pool = np.tile(np.concatenate([cloud(n, size, 0, 0.1) for n, size in enumerate(sizes)]), 2)
    truth = np.repeat(range(4), sizes)
    truth[90:125] = 9
    for filters, expected in [
        ({"min_size": 10}, sizes),
        ({"min_size": 40, "max_size": 80}, [70, 50]),
        ({"min_size": 10, "truth": truth}, [90, 50, 30]),
    ]:
        found = algorithm_1(pool, **filters)
        assert (found.chosen, [len(one.members) for one in found.clusters]) == (4, expected)
