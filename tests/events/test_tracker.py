from dronewatch.core.bands import Band
from dronewatch.events.tracker import Heard, Tracker

FRAME = 0.05


def play(seconds, heard_in, tuned=lambda _: 0, tracker=None, **changes):
    """The events, when `heard_in` says which frames have the detection."""
    tracker, events = tracker or Tracker(), []
    usual = {"label": "link", "score": 0.5, "margin": 2, "snr_db": 9, "boxes": [[0, 1, 50, 59]]}
    for frame in range(round(seconds / FRAME)):
        one = usual | {"freq_low_hz": frame % 7, "freq_high_hz": 10 + frame % 7} | changes
        radio = {"rate_hz": 100, "freq_hz": tuned(frame), "columns": 256, "live": False}
        detections = [one] if heard_in(frame) else []
        events += tracker.update(
            Heard(source="roof", time=frame * FRAME, detections=detections, **radio)
        )
    return events + tracker.finish()


def kinds(events):
    return [(one["event"], one["id"]) for one in events]


def test_a_hopper_seen_now_and_then_is_one_event_over_its_whole_band():
    events = play(12, lambda frame: frame % 3 == 0 and frame < 130)
    assert kinds(events) == [("appeared", 1), ("updated", 1), ("gone", 1)]
    assert events[0]["time"] < 0.5
    assert (events[-1]["freq_low_hz"], events[-1]["freq_high_hz"]) == (0, 16)
    assert 3 < events[-1]["time"] - events[-1]["last_time"] < 3 + 2 * FRAME


def test_a_link_that_returns_is_a_new_event():
    events = play(8, lambda frame: not 20 < frame < 120)
    assert kinds(events) == [("appeared", 1), ("gone", 1), ("appeared", 2), ("gone", 2)]


def test_a_rare_clear_burst_adds_up():
    assert kinds(play(4, lambda frame: frame % 12 == 0, score=0.35))[0] == ("appeared", 1)


def test_strays_raise_nothing():
    assert play(60, lambda frame: frame % 30 == 0, score=0.85, margin=1.2) == []
    assert play(60, lambda frame: frame % 4 == 0, label=None, score=1.1) == []


def test_a_steady_link_near_the_threshold_is_reported_before_the_end():
    for label, score in ("link", 0.95), (None, 1.2):
        assert play(10, lambda _: True, label=label, score=score, margin=1.2)[0]["time"] < 4


def test_a_recording_of_one_frame_is_reported():
    assert kinds(play(FRAME, lambda _: True, score=0.9)) == [("appeared", 1), ("gone", 1)]


def test_one_clear_burst_is_an_event_unless_the_bands_edge_cuts_it():
    assert kinds(play(5, lambda frame: frame == 9, score=0.2))[0] == ("appeared", 1)
    assert play(5, lambda frame: frame == 9, score=0.2, boxes=[[0, 1, 0, 9]]) == []


def test_a_link_stays_one_event_while_the_radio_scans_elsewhere():
    events = play(30, lambda frame: frame % 200 < 4, tuned=lambda frame: 1e9 * (frame % 200 >= 4))
    assert [one for one in kinds(events) if one[0] != "updated"] == [("appeared", 1), ("gone", 1)]


def test_ignored_bands_and_faint_links_raise_nothing():
    assert play(2, lambda _: True, tracker=Tracker(ignored=[Band(-5, 8), Band(8, 14)])) == []
    assert play(2, lambda _: True, tracker=Tracker(min_snr=10)) == []
    assert play(2, lambda _: True, tracker=Tracker(ignored=[Band(0, 3)], min_snr=9))


def test_strays_do_not_hide_the_next_unknown_link_behind_the_last():
    tracker, events = Tracker(), []
    for frame in range(400):
        is_link = frame < 40 or frame > 350
        one = {"label": None, "score": 1.9 if is_link else 1.25, "margin": 1, "snr_db": 9}
        one |= {"freq_low_hz": 0, "freq_high_hz": 9, "boxes": [[0, 1 + frame % 7 * 9, 50, 59]]}
        radio = {"rate_hz": 100, "freq_hz": 0, "columns": 256, "live": True, "source": None}
        detections = [one] if is_link or frame % 10 == 0 else []
        events += tracker.update(Heard(time=frame * FRAME, detections=detections, **radio))
    assert kinds(events) == [("appeared", 1), ("gone", 1), ("appeared", 2)]
