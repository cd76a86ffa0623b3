import numpy as np
import pytest
from clouds import cloud, fitted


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
