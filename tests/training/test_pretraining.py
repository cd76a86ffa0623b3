import numpy as np
import pytest

from dronewatch.pretraining.corpus import LINKS_IN_A_SCENE, make_lesson
from dronewatch.separation.separator import separate


@pytest.mark.parametrize("setting", LINKS_IN_A_SCENE)
def test_a_seed_gives_the_same_lesson(setting):
    first, second = make_lesson(setting, 1), make_lesson(setting, 1)
    assert first.views == second.views != []
    assert bool(first.ambient) == (setting in ("cluttered", "picture"))


def test_pretraining_makes_networks_that_a_sensor_runs(tmp_path, frames, starter):
    pytest.importorskip("torch")
    from dronewatch.pretraining.pretrain import Effort, pretrain

    networks = pretrain(tmp_path, Effort(dict.fromkeys(LINKS_IN_A_SCENE, 1), 40, 2))
    (frame,) = frames(1, "elrs_flrc_500hz")
    assert separate(frame.levels, starter.geometry, networks).views.shape[1:] == (512, 65)
    assert np.isfinite(networks.embed(starter.separate(frame.levels).views)).all()
    assert b"encoder.py" not in networks.encoder
