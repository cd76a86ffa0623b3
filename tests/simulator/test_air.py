"""The stream: repeatable, endless, and true to each link's channels and schedule."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch.errors import DronewatchError
from dronewatch.simulator import Air, Transmitter, clutter, load_links

BUSY = [Transmitter(name) for name in ("elrs_flrc_1000hz", "wifi_g", "generic_ofdm_narrow")]


def bursts_of(spec, seconds, **options):
    air = Air([Transmitter.parse(spec)], **options)
    return air.read(round(seconds * air.rate))[1]


def centre(burst):
    return (burst.freq_low_hz + burst.freq_high_hz) / 2


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.lists(st.integers(0, 100_000), min_size=1, max_size=6))
def test_samples_and_bursts_do_not_depend_on_how_reads_are_cut(seed, counts):
    whole, all_bursts = Air(BUSY, seed=seed).read(sum(counts))
    air = Air(BUSY, seed=seed)
    for count in counts:
        start, stop = air.position, air.position + count
        samples, bursts = air.read(count)
        assert samples.dtype == np.complex64
        assert np.array_equal(samples, whole[start:stop])
        assert bursts == [
            burst
            for burst in all_bursts
            if max(burst.sample_start, start) < min(burst.sample_stop, stop)
        ]


def test_seeds_differ():
    assert not np.array_equal(Air(BUSY, seed=1).read(100)[0], Air(BUSY, seed=2).read(100)[0])


def test_memory_does_not_grow():
    air = Air([Transmitter("elrs_flrc_1000hz"), Transmitter("wifi_g")], rate=2e6)
    air.read(2**21)
    tracemalloc.start()
    try:
        for _ in range(32):
            air.read(2**16)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 2e6


def test_a_receiver_sees_its_slice_of_a_hopper():
    # The link visits each of its 80 channels twice in 160 ms.
    bursts = bursts_of("elrs_flrc_1000hz", 0.16, rate=10e6, freq=2440.9e6, impairments=False)
    assert 19 <= len(bursts) <= 22
    assert {round(centre(burst) / 1e5) for burst in bursts} == set(range(24364, 24464, 10))


@pytest.mark.parametrize("seed", range(5))
def test_a_small_hop_set_always_has_a_channel_in_view(seed):
    assert bursts_of("bayang", 0.021, rate=2e6, seed=seed)


@pytest.mark.parametrize("seed", range(5))
def test_droneid_comes_early_whole_and_on_a_true_channel(seed):
    (burst,) = bursts_of("droneid:start=0.01", 0.052, seed=seed)
    assert 0.01 <= burst.sample_start / 20e6 <= 0.0501
    assert centre(burst) == pytest.approx(2444.5e6, abs=50e3)
    assert burst.freq_high_hz - burst.freq_low_hz == pytest.approx(9.015e6)


def test_wifi_takes_channels_that_are_only_partly_in_view():
    firsts = [bursts_of("wifi_video", 0.04, rate=10e6, seed=seed)[0] for seed in range(8)]
    assert len({round(centre(burst) / 1e6) for burst in firsts}) >= 3


@pytest.mark.parametrize(
    "name", ["generic_triplet_hopper", "generic_chirp_hopper", "generic_ofdm_narrow"]
)
def test_generic_links_are_in_every_frame(name):
    air = Air([Transmitter(name)])
    assert all(air.read(2**19)[1] for _ in range(4))


def test_a_transmitter_is_silent_outside_its_time():
    link = Transmitter("analog_video_ntsc", 30, start=0.005, stop=0.03)
    samples, bursts = Air([link]).read(700_000)
    noise, _ = Air([]).read(700_000)
    assert (bursts[0].sample_start, bursts[-1].sample_stop) == (100_000, 600_000)
    assert sum(burst.sample_count for burst in bursts) == pytest.approx(500_000, abs=20)
    active = np.flatnonzero(np.abs(samples - noise) > 1e-3)
    assert (active[0], active[-1]) == pytest.approx((100_000, 600_000), abs=30)


def test_a_link_out_of_view_says_where_to_tune():
    with pytest.raises(DronewatchError, match=r"903-927 MHz.*--freq 915\.5e6"):
        Air([Transmitter("elrs_915_200hz")])
    assert all(link.fits(link.suggested_freq, 1e6) for link in load_links().values())


@pytest.mark.parametrize(
    "options", [{"rate": 0}, {"rate": np.nan}, {"freq": np.inf}, {"seed": -1}], ids=str
)
def test_bad_settings_are_refused(options):
    with pytest.raises(DronewatchError, match="must be"):
        Air([], **options)


def test_clutter_is_mostly_wifi_and_fits_the_view():
    rng, links = np.random.default_rng(0), load_links()
    mixes = [clutter(rng, 2.44e9, 20e6) for _ in range(300)]

    def share(family):
        return np.mean([any(links[one.link].family == family for one in mix) for mix in mixes])

    assert share("wifi") > 0.75 > share("bluetooth") > 0.35 > share("zigbee") > 0.05
    assert all(5 <= one.snr_db <= 35 for mix in mixes for one in mix)
    assert all(links[one.link].kind == "ambient" for mix in mixes for one in mix)
    assert clutter(rng, 1.5e9, 20e6) == []
