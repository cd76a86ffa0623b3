import numpy as np
import pytest
from clouds import cloud, fitted, labelled

from dronewatch.training.trainers.thresholds import fit_gate


@pytest.mark.parametrize("accept", [0.9, 0.95, 0.98])
def test_it_accepts_the_share_asked_for_and_rejects_strangers(accept):
    gate = fitted(accept)
    classes, scores, _ = gate.predict(cloud(2, 2000, seed=1))
    assert (classes == 2).all()
    assert np.mean(scores < 1) == pytest.approx(accept, abs=0.02)
    assert not gate.predict(cloud(5, 100)).accepted.any()


def test_it_holds_with_five_frames_a_class_beside_twenty_thousand():
    gate = fitted(0.95, (5, 40, 300, 20_000))
    for label in range(4):
        classes, scores, _ = gate.predict(cloud(label, 1000, seed=1))
        assert np.mean((classes == label) & (scores < 1)) >= 0.85
    assert not gate.predict(cloud(5, 100)).accepted.any()


def loose(centres, unseen_folds=range(5), simulated=False):
    """A gate of links that scatter twice as far as usual, and the share that it accepts."""
    embeddings, table = labelled(*((cloud(n, 60, spread=0.6), n) for n in range(centres)))
    gate = fit_gate(embeddings, table, table.labels, centres, 0.98, unseen_folds, (), simulated)
    return gate, gate.predict(cloud(0, 500, seed=1, spread=0.6)).accepted.mean()


def test_loose_links_are_accepted_where_they_show_that_strangers_lie_far_off():
    gate, accepted = loose(8)
    assert accepted > 0.9
    assert not gate.predict(cloud(10, 200, spread=0.6)).accepted.any()


@pytest.mark.parametrize("case", [(3,), (8, [2]), (8, range(5), True)])
def test_few_or_simulated_links_or_a_tuned_encoder_show_nothing_of_strangers(case):
    assert loose(*case)[0].usual_threshold == pytest.approx(0.389, abs=1e-3)
