"""Each of a receiver's faults shows in its samples, at the size that was asked for."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from dronewatch.simulator import HARSH, Air, Impairments, Transmitter, made_up_traffic

NONE = (0, 0)
# Every fault occurs, but with a size of nothing.
FLAT = Impairments(
    roll_off_db=NONE,
    dc_db=(-99, -99),
    most_spurs=0,
    chance=1,
    droop_db=NONE,
    stopband_db=NONE,
    bits=20,
)


def level_db(limits, *places):
    """Of the noise, from the middle of the view at 0 to its edge at 1, against the middle's."""
    samples = Air([], impairments=limits).read(2**18)[0]
    offsets, density = signal.welch(samples, 2, nperseg=1024, return_onesided=False)
    levels = [np.median(density[np.abs(np.abs(offsets) - one) < 0.02]) for one in (0, *places)]
    return 10 * np.log10(levels[1:] / levels[0])


def test_a_cic_droops_as_a_power_of_sinc():
    found = level_db(replace(FLAT, droop_db=(15.7, 15.7)), 0.5, 0.98)
    assert found == pytest.approx(80 * np.log10(np.sinc([0.25, 0.49])), abs=1.5)


def test_a_narrow_filter_takes_the_noise_down_outside_it():
    limits = replace(FLAT, passband=(0.6, 0.6), stopband_db=(30, 30))
    assert level_db(limits, 0.55, 0.85) == pytest.approx([0, -30], abs=1.5)


def test_eight_bits_have_their_steps_and_noise_that_moves_them():
    steps = Air([], impairments=replace(FLAT, bits=8)).read(2**16)[0].view("f4") * 128
    assert np.array_equal(steps, steps.round())
    assert 0.6 < steps.std() < 0.9


def test_harsh_receivers_often_clip_a_link_that_usual_ones_do_not():
    def clip(limits, seed):
        air = Air([Transmitter("analog_video_ntsc", 30)], seed=seed, impairments=limits)
        return np.abs(air.read(2**14)[0].view("f4")).max() == 1

    assert sum(clip(HARSH, seed) for seed in range(30)) >= 3
    assert not any(clip(True, seed) for seed in range(30))


@given(st.integers(0, 2**32), st.sampled_from([250e3, 2e6, 20e6]))
def test_made_up_traffic_is_ambient_and_plays_alike_however_it_is_read(seed, rate):
    def air():
        traffic = made_up_traffic(np.random.default_rng(seed), 915e6, rate)
        return Air([traffic], rate=rate, freq=915e6, seed=seed, impairments=HARSH)

    (whole, bursts), again = air().read(70_000), air()
    assert np.isfinite(whole).all()
    assert np.array_equal(whole, np.concatenate([again.read(35_000)[0] for _ in range(2)]))
    assert {one.kind for one in bursts} <= {"ambient"}


def test_made_up_traffic_is_of_every_modulation_and_of_many_widths():
    rng = np.random.default_rng(0)
    links = [made_up_traffic(rng, 2.44e9, 20e6).link for _ in range(100)]
    assert len({one.packets[0].modulation.type for one in links}) == 8
    assert (
        min(one.bandwidth_hz for one in links) < 1e5 < 1e7 < max(one.bandwidth_hz for one in links)
    )
