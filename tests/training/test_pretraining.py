import numpy as np
import pytest

from dronewatch.core.arrays import unpack
from dronewatch.separation.burst_separator import BurstSeparator
from dronewatch.separation.views import NOBODY
from dronewatch.training.pretraining import batches
from dronewatch.training.pretraining.emissions import Canvas, Emission
from dronewatch.training.pretraining.pretrain import Effort, Stage, make_stock, pretrain
from dronewatch.training.pretraining.recorded import record
from dronewatch.training.pretraining.scenes import stage
from dronewatch.training.pretraining.settings import LINKS_IN_A_SCENE, TURNS


@pytest.fixture(scope="module")
def stock():
    return make_stock(2)


@pytest.mark.parametrize("setting", LINKS_IN_A_SCENE)
def test_a_seed_gives_the_same_scenes(setting, stock, starter):
    networks = starter.networks.detector, starter.networks.grouper
    (first,), (second,) = (batches.views(stock, *networks, TURNS.index(setting)) for _ in "12")
    assert all(map(np.array_equal, first, second))
    assert len(set(first[1])) < len(first[1])
    assert (first[1] >= 0).all() or setting in ("cluttered", "picture")


def test_what_lies_between_two_far_tones_is_nobodys():
    power = np.zeros((64, 64), np.float32)
    power[:, 8:12] = power[:, 44:48] = 1
    tones = Emission(power, np.full((64, 2), (8, 48), np.float32), 0.0, gap=32)
    senders = stage([tones], np.random.default_rng(0), Canvas(64, 64, 1)).truth[0]
    assert np.flatnonzero((senders != NOBODY).any(axis=0)).tolist() == [2, 11]


def test_the_truth_holds_a_bursts_edges_to_the_pixel():
    power, edges = np.zeros((64, 64), np.float32), np.zeros((64, 2), np.float32)
    power[9:16, 30:35], edges[9:16] = 1, (30, 35)
    scene = stage([Emission(power, edges, 1.0, True)], np.random.default_rng(0), Canvas(64, 64, 8))
    senders, ambient, bits = scene.truth
    assert np.argwhere(senders != NOBODY).tolist() == [[2, 7], [2, 8], [3, 7], [3, 8]]
    assert ambient[2:4, 7:9].all()
    assert bits[2:4, 7:9].tolist() == [[0b1100_1110, 0b0111_1110], [0b1100_1111, 0b0111_1111]]


@pytest.mark.parametrize(
    ("seed", "form"), list(enumerate(["frame", "frame", "sampled", "averaged"]))
)
def test_a_recorded_links_power_lies_within_its_edges(seed, form):
    link = record(form, False, seed)
    power, edges, *_ = link.emission(np.random.default_rng(seed), 256, mirror=seed % 2)
    columns = np.arange(power.shape[1]) + 0.5
    inside = (columns > edges[:, :1] - 1) & (columns < edges[:, 1:] + 1)
    assert power[inside].sum() > 0.9 * power.sum()


@pytest.mark.slow
def test_pretraining_makes_networks_that_a_sensor_runs(tmp_path, frames, starter, monkeypatch):
    pytest.importorskip("torch")
    # The tests of fine-tuning export an encoder, which is slow.
    monkeypatch.setattr("dronewatch.neural.pretraining.export_encoder", lambda *_: b"")
    networks = pretrain(tmp_path, Effort(2, Stage(100, 3, 4), Stage(20, 8, 10), Stage(2, 16)))
    (frame,) = frames(1, "elrs_flrc_500hz")
    separator = BurstSeparator(starter.geometry, networks.detector, networks.grouper)
    assert separator.separate(frame).views.shape[1:] == (512, 65)
    assert all(np.isfinite(one).all() for one in unpack(networks.weights).values())
    assert b"grouper.py" not in networks.grouper
