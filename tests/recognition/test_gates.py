import numpy as np
import pytest
from clouds import DIMENSIONS, cloud, fitted
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from dronewatch.errors import DronewatchError
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.gates.neighbour import MARKED, SHARE, NeighbourGate


def test_distance_is_mahalanobis_to_the_three_nearest_examples():
    gate, queries = fitted(), cloud(1, 5, seed=1)
    inverse = gate.whitening @ gate.whitening.T
    expected = np.sort(cdist(queries, cloud(1, 300), "mahalanobis", VI=inverse))[:, :3].mean(axis=1)
    assert gate.distances(queries)[:, 1] == pytest.approx(expected, rel=1e-3)


def with_block(points, value, trust):
    return np.hstack([points, np.tile([value] * 4 + [trust], (len(points), 1))], dtype="f4")


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_block_counts_by_the_lesser_trust_of_the_emitter_and_the_class(heard, learned):
    examples, queries, trust = cloud(0, 10), cloud(0, 5, seed=1), min(heard, learned)
    plain = NeighbourGate.from_classes([examples], variance=64).distances(queries)
    gate = NeighbourGate.from_classes([with_block(examples, 1, learned)], variance=64, blocks=[4])
    expected = np.sqrt((plain**2 + trust * 4 * 2**2 / 64) / (1 + SHARE * trust))
    assert gate.distances(with_block(queries, -1, heard)) == pytest.approx(expected, rel=1e-2)


def test_marked_features_that_agree_let_a_class_reach_further():
    examples, queries = cloud(0, 10), cloud(0, 5, seed=1)
    plain, marked = (
        NeighbourGate.from_classes([with_block(examples, value, 1)], variance=64, blocks=[4])
        .predict(with_block(queries, value, 1))
        .scores
        for value in (0, 4)
    )
    assert marked == pytest.approx(plain / np.sqrt(1 + MARKED), rel=1e-2)


def test_the_papers_gate_is_mahalanobis_to_each_mean_at_three_sigma():
    rng = np.random.default_rng(0)
    classes = rng.standard_normal((2, 3000, 4)) @ rng.standard_normal((2, 4, 4)) + [[[0]], [[50]]]
    inverse, mean = np.linalg.inv(np.cov(classes[1].T)), classes[1].mean(axis=0)
    distances = cdist(classes[1], [mean], "mahalanobis", VI=inverse)[:, 0]
    gate = GaussianGate.fit(np.concatenate(classes), np.repeat([0, 1], 3000))
    nearest, scores, _ = gate.predict(classes[1])
    assert (nearest == 1).all()
    assert scores == pytest.approx(distances / (distances.mean() + 3 * distances.std()), rel=0.05)


def test_the_papers_gate_works_with_fewer_frames_than_dimensions():
    gate = GaussianGate.from_classes([cloud(n, 12) for n in range(6)]).with_class(cloud(6, 12))
    for number in 0, 6:
        found = gate.predict(cloud(number, 200, seed=1))
        assert np.mean(found.accepted & (found.nearest == number)) > 0.8
    assert not gate.predict(cloud(7, 200)).accepted.any()


def test_the_papers_thresholds_come_from_frames_that_the_encoder_never_saw():
    gate = GaussianGate.from_classes([cloud(n, 12, spread=0.05) for n in range(6)])
    unseen, classes = np.concatenate([cloud(n, 5, seed=1) for n in range(6)]), np.arange(30) // 5
    unseen[0] = cloud(3, 1, spread=0.6)  # mislabelled
    later, calibrated = cloud(0, 200, seed=2), gate.calibrated(unseen, classes)
    assert gate.predict(later).accepted.mean() < 0.1
    assert calibrated.predict(later).accepted.mean() > 0.9
    assert calibrated == gate.calibrated(unseen[1:], classes[1:])


def test_a_new_class_changes_no_old_answer():
    gate, old = fitted(), cloud(0, 100, seed=1)
    newer = gate.with_class(cloud(5, 30))
    assert np.allclose(newer.predict(old)[:2], gate.predict(old)[:2])
    assert (newer.predict(cloud(5, 50, seed=1))[0] == 3).all()


def test_a_new_class_close_to_an_old_one_leaves_it_its_scores():
    gate, old = fitted(), cloud(0, 2000, seed=1)
    near = cloud(0, 200, spread=0.1) + 3 * np.eye(DIMENSIONS, dtype="f4")[-1]
    before, after = gate.predict(old), gate.with_class(near).predict(old)
    assert np.median(after.margins) < np.median(before.margins) / 2
    assert np.mean(after.nearest == 0) > 0.99
    assert np.array_equal(after.scores[after.nearest == 0], before.scores[after.nearest == 0])


def test_a_new_class_has_the_older_ones_as_rivals_until_they_are_removed():
    shift = 3 * np.eye(DIMENSIONS, dtype="f4")[-1]
    gate = fitted().with_class(cloud(0, 200, spread=0.1) + shift).with_class(cloud(5, 30))
    queries = cloud(0, 50, seed=1, spread=0.1) + shift
    alone = gate.without_class(0)
    assert alone.rivals.tolist() == [2, 2, 3, 4]
    assert (gate.predict(queries).scores > 1.3 * alone.predict(queries).scores).all()


def blobs(count, dimensions, seed):
    """Three classes and a stranger, 12 deviations apart."""
    centres = np.pad([[0, 0], [12, 0], [0, 12], [-12, -12]], [(0, 0), (0, dimensions - 2)])
    return centres[:, None] + np.random.default_rng(seed).standard_normal((4, count, dimensions))


@pytest.mark.parametrize("kind", [NeighbourGate, GaussianGate])
@given(st.sampled_from([2, 5, 16]), st.sampled_from([0.05, 1, 1e4]), st.sampled_from([0, 500]))
def test_a_gate_fits_embeddings_of_any_scale_under_their_own_labels(
    kind, dimensions, scale, offset
):
    train, test = ((blobs(300, dimensions, seed) + offset) * scale for seed in (0, 1))
    labels = np.repeat(["quad", "car", "boat"], 300)
    gate = kind.fit(np.concatenate(train[:3]), labels.tolist())
    known = gate.predict(np.concatenate(test[:3]))
    assert np.array_equal(known.nearest, labels)
    assert known.accepted.mean() > 0.93
    assert not gate.predict(test[3]).accepted.any()
    assert set(gate.with_class(train[3], "new").without_class(0).predict(test[3]).nearest) == {
        "new"
    }


@pytest.mark.parametrize("kind", [NeighbourGate, GaussianGate])
@pytest.mark.parametrize("accept", [0.8, 0.95])
def test_held_out_groups_give_the_share_asked_for_despite_near_copies(kind, accept):
    train, test = (np.concatenate(blobs(200, 16, seed)[:3]) for seed in (0, 1))
    copies, groups = np.tile(train, (3, 1)), np.tile(np.arange(600), 3)
    gate = kind.fit(copies, groups // 200, groups=groups, accept=accept)
    assert gate.predict(test).accepted.mean() == pytest.approx(accept, abs=0.06)


@pytest.mark.parametrize("kind", [NeighbourGate, GaussianGate])
def test_what_a_gate_cannot_take_is_refused(kind):
    points, labels = np.concatenate(blobs(10, 4, 0)), np.repeat(range(4), 10)
    for call, complaint in [
        (lambda: kind.fit(points[:, 0], labels), r"shape \(40,\)"),
        (lambda: kind.fit([[1, 2], [3]], [0, 1]), "not an array"),
        (lambda: kind.fit(points * np.nan, labels), "NaN"),
        (lambda: kind.fit(points, labels[1:]), "40 embeddings have labels"),
        (lambda: kind.fit(points[:0], []), "0 embeddings"),
        (lambda: kind.fit(points, [None, *labels[1:]]), "cannot be sorted"),
        (lambda: kind.fit(points, labels, accept=1.5), "`accept` cannot be 1.5"),
        (lambda: kind.fit(points, labels, groups=labels, accept=0.9), "two groups"),
        (lambda: kind.fit(points, labels).predict(points[:, :3]), r"shape \(n, 4\)"),
    ]:
        with pytest.raises(DronewatchError, match=complaint):
            call()
