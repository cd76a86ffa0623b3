import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.records import Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.images import levels_from_image
from dronewatch.frames.noise import levels_from_power
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.separation.burst_separator import BurstSeparator
from dronewatch.training.pretraining.impairments import compressed, draw_noise


def separate(model, levels, average=8):
    separator = BurstSeparator(
        Geometry(average=average), model.networks.detector, model.networks.grouper
    )
    return separator.separate(Frame(Origin(None, *levels.shape), levels))


def painted(boxes, seed=0):
    power = draw_noise(np.random.default_rng(seed), (512, 256), 8)[0]
    for start, stop, low, high, snr_db in boxes:
        power[start:stop, low:high] *= 1 + 10 ** (snr_db / 10)
    return levels_from_power(power, 8)


@given(
    st.integers(5, 400),
    st.integers(4, 90),
    st.integers(5, 150),
    st.integers(8, 90),
    st.integers(10, 35),
)
def test_a_burst_is_found_with_its_edges_and_snr(starter, start, length, low, width, snr_db):
    box = [start, start + length, low, low + width]
    emitters = separate(starter, painted([(*box, snr_db)]))
    assert np.abs(emitters.boxes - box).max() <= 1
    assert emitters.snr_db == pytest.approx([snr_db], abs=1.5)


def test_a_faint_hopper_is_kept_apart_from_a_strong_wide_link(starter):
    wide = [(start, start + 30, 10, 120, 32) for start in range(10, 480, 70)]
    hops = [
        (20 + 40 * n, 32 + 40 * n, 140 + n * 37 % 100, 150 + n * 37 % 100, 10) for n in range(12)
    ]
    emitters = separate(starter, painted(wide + hops))
    assert np.bincount(emitters.owners).tolist() == [len(wide), len(hops)]


def test_a_view_does_not_depend_on_tuning(starter):
    levels = painted([(start, start + 9, 60, 90, 20) for start in range(10, 480, 50)])
    here, there = (separate(starter, np.roll(levels, shift, axis=1)).views for shift in (0, 100))
    assert here.shape == there.shape == (1, 512, 65)
    assert np.abs(here.astype(int) - there)[here > 20].mean() < 1  # half a dB


@pytest.mark.parametrize("seed", range(8))
def test_a_receivers_faults_are_no_link(starter, air, seed):
    samples = air(seed=seed, gain_steps_per_s=30).read(starter.geometry.samples)[0]
    (levels,) = Spectrogram(starter.geometry).feed(samples)
    assert (separate(starter, levels).ambience > 0).all()


def test_hops_of_four_pixels_are_often_found_in_a_compressed_picture(starter):
    rng = np.random.default_rng(0)
    power = rng.exponential(size=(256, 256))
    for start in range(5, 250, 12):
        low = rng.integers(20, 230)
        power[start : start + 2, low : low + 2] *= 10**1.8
    levels = levels_from_image(compressed(np.log(power), 75), 2)
    assert np.bincount(separate(starter, levels, 2).owners).max() >= 9


@pytest.mark.parametrize(("average", "share"), [(1, 0.03), (2, 0.01), (8, 0)])
def test_noise_is_seldom_a_link(starter, average, share):
    powers = np.random.default_rng(0).gamma(average, size=(200, 256, 256)).astype(np.float32)
    found = (separate(starter, levels_from_power(one, average), average) for one in powers)
    assert sum((one.ambience < 0).sum() for one in found) <= share * len(powers)
