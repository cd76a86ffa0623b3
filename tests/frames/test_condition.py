import math
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch.frames.condition import Condition
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry

# Small frames of a tenth of a second each.
GEOMETRY = Geometry(fft=64, average=8, rows=64, rate=327_680)
SIZE, SECOND = GEOMETRY.samples, 10
STEPS = np.arange(SIZE)
ROWS = STEPS // (64 * 8)
LINK = 5 * np.exp(0.7j * STEPS) * (ROWS % 8 == 3)


def noise(seed, db=0):
    values = np.random.default_rng(seed).standard_normal(2 * SIZE, np.float32).view(np.complex64)
    return values * 10 ** (db / 20)


def narrowed(samples):
    """By a filter that passes half of the view, before a converter with noise of its own."""
    passed = np.abs(np.fft.fftfreq(SIZE)) < 0.25
    return np.fft.ifft(np.fft.fft(samples) * passed) + noise(2, -25)


AIR = noise(0)
WIDE = np.convolve(noise(3, 15), np.hanning(16), "same") * (ROWS % 8 == 5)


def frame(samples, freq=2.44e9, source="air"):
    run = Run(source, 0, 0.0, GEOMETRY.rate, freq)
    (made,) = Framer(GEOMETRY, run).feed(samples.astype(np.complex64))
    return made


def origins(frames, gap=1):
    """With a gap between them, because these tests play one frame again and again."""
    condition = Condition()
    placed = (
        one._replace(
            origin=replace(one.origin, sample_start=number * (one.origin.sample_count + gap))
        )
        for number, one in enumerate(frames)
    )
    return [condition.mark(one).origin for one in placed]


def faults(frames, gap=1):
    return [one.fault for one in origins(frames, gap)]


def story(*parts):
    """Each part is samples, and for how many seconds. So is each part of the answer, in frames."""
    frames = [one for samples, seconds in parts for one in [frame(samples)] * int(seconds * SECOND)]
    return [(fault, len(list(run))) for fault, run in groupby(faults(frames))]


def clipped(samples, rail):
    return samples.view(np.float32).clip(-rail, rail).view(np.complex64)


@pytest.mark.parametrize(
    ("fault", "samples"),
    [
        ("no_signal", 0 * AIR),
        ("no_signal", np.full(SIZE, np.nan)),
        ("stuck", np.full(SIZE, -1 - 1j)),
        ("stuck", AIR.real + 0j),
        ("stuck", np.resize(AIR[:1001], SIZE)),
        ("stuck", np.resize((3 * AIR[:16384]).round(), SIZE)),
        ("clipping", clipped(AIR, 1)),
        ("clipping", clipped(2000 * AIR, 2047).round() + 30),  # 12 bits, and an offset
        ("clipping", clipped(AIR * 1e9, 1)),
        (None, clipped(AIR, 2.5)),
        (None, (0.4 * AIR).round() / 128),  # too little gain
        (None, np.exp(0.123j * STEPS**1.01)),
        (None, LINK),
        (None, np.where(STEPS == 7, np.inf, AIR)),
        (None, AIR * (ROWS > 20)),
    ],
)
def test_a_frames_own_samples_show_these(fault, samples):
    assert faults([frame(samples)]) == [fault]


def test_a_buffer_that_is_longer_than_a_frame_is_stuck_too():
    fresh = np.concatenate([noise(seed) for seed in range(32)])
    for samples, fault in (fresh, None), (np.resize(fresh[:200_000], len(fresh)), "stuck"):
        assert set(faults(map(frame, samples.reshape(-1, SIZE)), gap=0)[16:]) == {fault}


def test_a_radio_with_little_gain_is_healthy_and_one_that_sends_mostly_zeros_is_not():
    def live(samples):
        made = frame(samples)
        return made._replace(origin=replace(made.origin, live=True))

    assert set(faults(live((0.3 * noise(seed)).round()) for seed in range(30))) == {None}
    assert faults([live(AIR * (ROWS % 8 == 0))]) == ["no_signal"]


def test_power_vectors_of_zeros_are_no_signal():
    frames = [frame(one)._replace(samples=None) for one in (AIR, 0 * AIR)]
    assert faults(frames) == [None, "no_signal"]


@pytest.mark.parametrize(
    ("air", "jammer"),
    [
        (AIR, noise(1, 16)),
        (AIR + LINK, noise(1, 20)),
        (AIR + 30 * LINK, noise(1, 20)),  # the link is still heard, but fainter ones are not
        (AIR + LINK + 0.2, noise(1, 10)),
        (AIR + 0.2, noise(1, 10)),
        (AIR + LINK, noise(1, 10)),  # with no offset to go by
        (AIR + 30 * LINK, noise(1, 8)),
        (AIR + LINK, 15 * np.exp(1j * np.pi * (STEPS % 50) ** 2 / 50)),  # a fast sweep
        (narrowed(AIR), narrowed(noise(1, 20)) - noise(2, -25)),
        (narrowed(AIR), noise(1, 20)),
    ],
)
def test_a_jammer_is_named_after_a_second_and_for_as_long_as_it_stays(air, jammer):
    told = story((air, 0.5), (air + jammer, 20), (air, 1))
    assert told == [(None, 15), ("jammed", 190), (None, 10)]


def test_a_jammer_that_pauses_or_creeps_up_is_still_one():
    loud = AIR + noise(1, 20)
    assert story((AIR, 1), (loud, 2), (AIR, 0.3), (loud, 1))[-1] == ("jammed", 10)
    ramp = [(AIR + noise(1, db), 1) for db in range(0, 20, 2)]
    assert story((AIR, 12), *ramp)[-1][0] == "jammed"


@pytest.mark.parametrize("air", [AIR + LINK, AIR + 0.2j], ids=["a link", "an offset"])
@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(-25, 25), st.floats(0.3, 2)), max_size=4))
def test_no_gain_step_is_a_jammer_while_anything_rises_with_the_floor(air, steps):
    ((fault, _),) = story((air, 1), *((air * 10 ** (db / 20), time) for db, time in steps))
    assert fault is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (AIR + LINK + WIDE, 10 * (AIR + LINK)),  # a stronger link ends at that moment
        (AIR + LINK, 10 * (AIR + LINK + WIDE)),
        (AIR + WIDE + 1, 10 * (AIR + 1)),
        (AIR + LINK + 1, 10 * (AIR + LINK) + 1),  # an offset that comes after the amplifier
    ],
)
def test_one_witness_that_rises_with_the_floor_shows_gain(before, after):
    assert story((before, 1), (after, 3)) == [(None, 40)]


def test_a_jammer_is_found_after_a_gain_step_too():
    air = 10 * (AIR + LINK)
    assert story((air / 10, 1), (air, 2), (air + noise(1, 40), 2))[-1] == ("jammed", 10)


@pytest.mark.parametrize(
    "later",
    [
        AIR * 4,  # 12 dB more gain, with nothing to tell it by
        AIR + noise(1, 30) * (ROWS != 9),  # traffic that leaves one pause
        AIR + np.convolve(noise(1, 20), np.ones(16), "same"),  # a transmitter with wide skirts
    ],
)
def test_these_are_no_jammer(later):
    assert story((AIR, 1), (later, 3)) == [(None, 40)]


@pytest.mark.parametrize(
    ("links", "jammer_db", "fault"),
    [
        (["hdzero_video:snr=20"], -math.inf, "masked"),
        (["wifi_video:snr=30"], 18, "jammed"),
        (["wifi_video:snr=15"], 18, "jammed"),
    ],
)
def test_a_link_that_fills_the_view_is_no_jammer_and_traffic_does_not_excuse_one(
    air, links, jammer_db, fault
):
    def framed(samples):
        return list(Framer(Geometry(rate=20e6), Run("air", 0, 0.0, 20e6, 5.8e9)).feed(samples))

    count = Geometry().samples
    quiet = air(freq=5.8e9, impairments=False).read(count)[0]
    loud = air(*links, freq=5.8e9, impairments=False).read(count)[0]
    loud += 10 ** (jammer_db / 20) * np.random.default_rng(0).permutation(quiet)
    assert faults(framed(quiet) * 5 + framed(loud) * 25)[-1] == fault


def test_a_jammed_frame_says_how_far_the_floor_has_risen():
    first, *_, last = origins([frame(AIR)] * 5 + [frame(AIR + noise(1, 20))] * 15)
    assert first.floor_rise_db is None
    assert last.floor_rise_db == pytest.approx(20, abs=1)


def test_silence_at_the_start_is_not_the_floor():
    assert story((0 * AIR, 2), (AIR, 2)) == [("no_signal", 20), (None, 20)]


def test_each_step_of_a_scan_and_each_input_has_its_own_floor():
    low, high, jammed = frame(AIR, 9e8), frame(100 * AIR), frame(AIR + noise(1, 20), 9e8)
    assert set(faults([low, low, high, high] * 8)) == {None}
    assert faults([low, high] * 3 + [jammed, high] * 7)[-2:] == ["jammed", None]
    assert set(faults([frame(AIR)] * 5 + [frame(100 * AIR, source="other")] * 15)) == {None}
