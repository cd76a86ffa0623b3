import numpy as np
import pytest

from dronewatch.separation.burst_separator import BurstSeparator
from dronewatch.training.pretraining.corpus import LINKS_IN_A_SCENE, make_scene_set
from dronewatch.training.pretraining.pretrain import Effort, pretrain


@pytest.mark.parametrize("setting", LINKS_IN_A_SCENE)
def test_a_seed_gives_the_same_scenes(setting):
    first, second = make_scene_set(setting, 1), make_scene_set(setting, 1)
    assert first.views == second.views != []
    assert bool(first.ambient) == (setting in ("cluttered", "picture"))


@pytest.mark.slow
def test_pretraining_makes_networks_that_a_sensor_runs(tmp_path, frames, starter):
    pytest.importorskip("torch")
    networks = pretrain(tmp_path, Effort(dict.fromkeys(LINKS_IN_A_SCENE, 1), 40, 2))
    (frame,) = frames(1, "elrs_flrc_500hz")
    assert BurstSeparator(starter.geometry, networks.grouper).separate(frame).views.shape[1:] == (
        512,
        65,
    )
    assert np.isfinite(networks.embed(starter.separator.separate(frame).views)).all()
    assert b"encoder.py" not in networks.encoder
