import numpy as np
import pytest

from dronewatch.pretraining.corpus import make_lesson

torch = pytest.importorskip("torch")

from dronewatch.pretraining.fitting import fit  # noqa: E402
from dronewatch.pretraining.grouper import Grouper, grouping_loss  # noqa: E402
from dronewatch.pretraining.lessons import scene_batches  # noqa: E402
from dronewatch.pretraining.pretrain import Effort, pretrain  # noqa: E402
from dronewatch.separation.separator import separate  # noqa: E402


@pytest.mark.parametrize("cluttered", [False, True])
def test_a_seed_gives_the_same_lesson(cluttered):
    first, second = make_lesson(1, cluttered), make_lesson(1, cluttered)
    assert np.array_equal(np.concatenate(first.views), np.concatenate(second.views))
    assert bool(first.ambient) == cluttered


def test_fitting_lowers_the_loss_and_goes_on_from_its_checkpoint(tmp_path):
    batch = next(scene_batches([make_lesson(0, False)], np.random.default_rng(0)))
    torch.manual_seed(0)
    network, resumed = Grouper(), Grouper()
    before = grouping_loss(network, *batch).item()
    fit(network, grouping_loss, lambda _: batch, 60, tmp_path / "grouper.pt")
    fit(resumed, grouping_loss, pytest.fail, 60, tmp_path / "grouper.pt")
    assert (
        grouping_loss(resumed, *batch).item() == grouping_loss(network, *batch).item() < before / 2
    )


def test_pretraining_makes_networks_that_a_sensor_runs(tmp_path, frames, starter):
    networks = pretrain(tmp_path, Effort(4, 1, 40, 1, 2))
    (frame,) = frames(1, "elrs_flrc_500hz")
    assert separate(frame.levels, 8, networks).views.shape[1:] == (512, 65)
    assert np.isfinite(networks.embed(starter.separate(frame.levels).views)).all()
    assert b"encoder.py" not in networks.encoder
