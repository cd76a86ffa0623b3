"""A controller that each frame takes for Bluetooth is found by its beat."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch.core.records import Candidate, Detection, FrameRecord
from dronewatch.events.beat import fits_bluetooth, has_equal_gaps
from dronewatch.events.tracker import Tracker

ROWS, ROW_S, SECONDS = 512, 102.4e-6, 3


def on_a_beat(period_s, rng, seen=0.25):
    starts = np.arange(rng.random(), SECONDS / ROW_S, period_s / ROW_S)
    return starts[rng.random(len(starts)) < seen]


def appeared(starts, rng, length=15, channels=9, score=0.9, snr_db=15, label=None):
    """The labels of the events, if each frame's bursts are one emitter."""
    tracker, events = Tracker(), []
    for frame in range(round(SECONDS / ROW_S / ROWS)):
        rows = [int(one) % ROWS for one in starts if one // ROWS == frame]
        lows = (10 + 25 * rng.integers(channels, size=len(rows))).tolist()
        boxes = [
            [row, min(row + int(rng.choice(np.atleast_1d(length))), ROWS), low, low + 15]
            for row, low in zip(rows, lows, strict=True)
        ]
        emitters = {"detections": [], "candidates": [Candidate(score, snr_db, boxes)] * bool(boxes)}
        if label and boxes and frame % 2:
            emitters = {"detections": [Detection(label, 0.5, 2, 2.43e9, 2.45e9, snr_db, boxes)]}
        place = frame * 2**20, 2**20, 1.8e9 + frame * ROWS * ROW_S, 20e6, 2.44e9
        events += tracker.update(FrameRecord("roof", ROWS, 256, *place, **emitters))
    return [one.label for one in events if one.event == "appeared"]


@pytest.mark.parametrize("period_s", [3.1e-3, 6e-3, 7e-3, 14e-3])
def test_a_hopper_with_a_beat_of_its_own_is_one_unknown_link(period_s):
    rng = np.random.default_rng(0)
    assert appeared(on_a_beat(period_s, rng), rng) == [None]


@pytest.mark.parametrize(
    ("period_s", "changes"),
    [
        (3.75e-3 * (1 + 50e-6), {}),  # Bluetooth, on a clock that is off
        (11.25e-3, {}),  # Low Energy
        (1e-3, {}),  # LTE's subframes
        (7e-3, {"channels": 1}),
        (7e-3, {"score": 0.5}),  # which the background knows
        (7e-3, {"snr_db": 3}),
        (7e-3, {"length": 2}),
    ],
)
def test_these_beats_are_no_controller(period_s, changes):
    rng = np.random.default_rng(0)
    assert appeared(on_a_beat(period_s, rng), rng, **changes) == []


def test_a_known_links_spoilt_frames_are_no_second_link():
    rng = np.random.default_rng(0)
    assert appeared(on_a_beat(7e-3, rng), rng, label="link") == ["link"]


def test_random_traffic_seldom_has_equal_gaps():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 49, 2000)
    runs = (np.sort(rng.integers(30_000, size=count)).astype(float) for count in counts)
    assert sum(map(has_equal_gaps, runs)) <= 4


@settings(derandomize=True, max_examples=50)
@given(st.integers(1, 80), st.integers(0, 1000))
def test_any_whole_number_of_slots_fits_bluetooth(slots, seed):
    starts = on_a_beat(slots * 625e-6, np.random.default_rng(seed))[:48].round()
    assert fits_bluetooth(starts, ROW_S)
