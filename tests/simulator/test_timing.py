"""Links keep the timing that published recordings show."""

import itertools

import numpy as np
import pytest

from dronewatch.errors import DronewatchError
from dronewatch.simulator import Air, Transmitter, find_link, waveform
from dronewatch.simulator.emitter import both_ends
from dronewatch.simulator.impairments import USUAL
from dronewatch.simulator.receiver import Receiver
from dronewatch.simulator.schedule import choose_channels, schedule


def slots_of(name, seed, seconds=1, freq=2.44e9):
    rng = np.random.default_rng(seed)
    link = find_link(name).drawn(rng)
    slots = schedule(link, choose_channels(link, link.channels_in_view(freq, 2e6), rng), rng)
    return list(itertools.takewhile(lambda slot: slot.time < seconds, slots))


def test_ocusync_video_sends_whole_milliseconds_and_mostly_three_quarters_of_the_time():
    senders = [slots_of("ocusync_video_10mhz", seed) for seed in range(40)]
    assert {round(slot.duration * 1e3, 6) for one in senders for slot in one} == {1, 2, 3, 4, 5}
    duties = np.array([sum(slot.duration for slot in one) for one in senders])
    assert 0.6 < np.mean((duties > 0.68) & (duties < 0.78)) < 0.9
    assert 0.39 < duties.min() < 0.42


@pytest.mark.parametrize(
    ("name", "gaps_ms", "length_ms"),
    [
        ("ocusync_control", [4, 6], 0.51),
        ("ocusync_control_fpv", [4, 6], 0.6),
        ("lightbridge_video", [14], 9.7),
        ("lightbridge_control", [14], 2.1),
        ("futaba_fasst", [7], 1.6),
        ("skydroid_t12", [5, 10], 2.3),
    ],
)
def test_a_link_has_its_recorded_gaps_and_length(name, gaps_ms, length_ms):
    slots = slots_of(name, 1)
    gaps = np.unique(np.round(1e3 * np.diff([slot.time for slot in slots]), 3))
    assert gaps[: len(gaps_ms)] == pytest.approx(gaps_ms, rel=0.05)
    assert slots[0].duration * 1e3 == pytest.approx(length_ms, rel=0.14)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "video", ["ocusync_video_10mhz", "ocusync4_video_10mhz", "lightbridge_video"]
)
def test_an_uplink_sends_in_its_videos_pauses_for_good(video, seed):
    rng = np.random.default_rng(seed)
    receiver = Receiver(2.44e9, 80e6, rng, USUAL, 0)
    down, up = both_ends(Transmitter(video, uplink_snr_db=10), receiver, rng)
    bursts = [one.burst for end in (down, up) for one in end.arrivals(4_000_000)]
    bursts.sort(key=lambda burst: burst.sample_start)
    assert len({burst.family for burst in bursts}) == 2
    assert all(one.sample_stop <= two.sample_start for one, two in itertools.pairwise(bursts))
    assert down._clock == up._clock != 1


def test_video_comes_alone_unless_its_uplink_is_asked_for():
    def families(spec):
        return {one.family for one in Air([Transmitter.parse(spec)], rate=40e6).read(2**21)[1]}

    assert families("ocusync_video_10mhz") == {"ocusync_video"}
    assert families("ocusync_video_10mhz:uplink=15") == {"ocusync_video", "ocusync_control"}
    with pytest.raises(DronewatchError, match="droneid has no uplink"):
        families("droneid:uplink=15")


def test_a_hopper_keeps_to_one_regions_plan():
    def plans(freq):
        senders = (slots_of("elrs_900_250hz", seed, freq=freq) for seed in range(12))
        sets = ({round(slot.centre_hz / 1e3) for slot in one} for one in senders)
        return {(min(one), max(one), len(one)) for one in sets}

    assert plans(866e6) == {(863_275, 869_575, 13), (865_375, 866_950, 4)}
    assert plans(920e6) == {(903_500, 926_900, 40), (915_500, 926_900, 20)}


def test_bluetooth_replies_on_a_slot_however_long_the_packet_was():
    for seed in range(8):
        starts = np.array([slot.time for slot in slots_of("bluetooth_audio", seed)]) / 625e-6
        assert np.diff(starts) == pytest.approx(np.round(np.diff(starts)), abs=1e-6)


def test_the_waveforms_that_are_kept_are_limited_by_their_bytes(monkeypatch):
    make, modulator = waveform._Recent(), find_link("droneid").packets[0].modulation
    first = make(modulator, 1e-3, 0, 20e6)
    monkeypatch.setattr(waveform, "KEPT_BYTES", 2 * first.spectrum.nbytes)
    second = make(modulator, 1e-3, 1, 20e6)
    assert make(modulator, 1e-3, 0, 20e6) is first
    make(modulator, 1e-3, 2, 20e6)
    assert make(modulator, 1e-3, 0, 20e6) is first
    assert make(modulator, 1e-3, 1, 20e6) is not second
