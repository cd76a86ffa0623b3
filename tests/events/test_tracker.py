import socket
from dataclasses import replace

import pytest

from dronewatch.core.names import SHORT_IDS
from dronewatch.core.records import Detection, FrameRecord
from dronewatch.errors import DronewatchError
from dronewatch.events.tracker import Tracker

FRAME = 0.05


def record(time, detections, length=FRAME, freq=0):
    return FrameRecord(
        "roof", 512, 256, 0, round(length * 100), time, 100, freq, detections=detections
    )


def play(seconds, heard_in, tuned=lambda _: 0, tracker=None, length=FRAME, **changes):
    """The events, when `heard_in` says which frames have the detection."""
    tracker, events = tracker or Tracker(), []
    for frame in range(round(seconds / length)):
        usual = Detection("link", 0.5, 2, frame % 7, 10 + frame % 7, 9, [[0, 1, 50, 59]])
        detections = [replace(usual, **changes)] if heard_in(frame) else []
        events += tracker.update(record(frame * length, detections, length, tuned(frame)))
    return events + tracker.finish()


def kinds(events):
    return [(one.event, one.id % SHORT_IDS) for one in events]


def test_a_hopper_seen_now_and_then_is_one_event_over_its_whole_band():
    events = play(12, lambda frame: frame % 3 == 0 and frame < 130)
    assert kinds(events) == [("appeared", 1), ("updated", 1), ("gone", 1)]
    assert events[0].time < 0.5
    assert (events[-1].freq_low_hz, events[-1].freq_high_hz) == (0, 16)
    assert 3 < events[-1].time - events[-1].last_time < 3 + 2 * FRAME


def test_a_link_that_returns_is_a_new_event():
    events = play(8, lambda frame: not 20 < frame < 120)
    assert kinds(events) == [("appeared", 1), ("gone", 1), ("appeared", 2), ("gone", 2)]


def test_ids_differ_between_runs_and_fit_a_spreadsheet():
    ids = [play(1, lambda _: True)[0].id for _ in range(50)]
    assert len(set(ids)) == 50 and {len(str(one)) for one in ids} == {15}


def test_an_event_names_its_sensor():
    assert play(1, lambda _: True)[0].sensor == socket.gethostname()
    assert play(1, lambda _: True, tracker=Tracker(name=" Dach  Süd "))[0].sensor == "Dach Süd"
    with pytest.raises(DronewatchError, match="cannot be a name"):
        Tracker(name="a\x1b")


def test_an_event_begins_with_its_first_burst():
    boxes = [[384, 390, 50, 59], [128, 134, 50, 59]]
    events = play(2, lambda frame: frame >= 4, boxes=boxes, ambience=-9, score=0.1)
    assert [one.first_time for one in events] == [pytest.approx(4.25 * FRAME)] * 2
    assert all(one.first_time <= one.last_time <= one.time for one in events)


def test_events_carry_each_seconds_highest_level_once():
    tracker, events = Tracker(), []
    for frame in range(240):
        link = Detection("link", 0.5, 2, 0, 10, 30 - abs(frame - 100) / 10, [[0, 1, 50, 59]])
        events += tracker.update(record(frame / 16, [link], 1 / 16))
    events += tracker.finish()
    levels = [level for one in events for level in one.levels]
    assert [max(db for at, db in levels if at == second) for second in (0, 6, 14)] == [
        21.5,
        30,
        17.6,
    ]
    assert len(levels) <= 15 + len(events) and events[-1].peak_snr_db == 30


def test_a_faint_sighting_leaves_a_link_friendly():
    tracker = Tracker()
    named = Detection("own", 0.1, 2, 0, 10, 9, [[0, 1, 50, 59]], "own", -9, friendly=True)
    faint = replace(named, label=None, score=1.1, snr_db=2, friendly=False)
    events = tracker.update(record(0, [named])) + tracker.update(record(FRAME, [faint]))
    assert [(one.frames, one.friendly) for one in events + tracker.finish()] == [
        (1, True),
        (2, True),
    ]


@pytest.mark.parametrize("ids", [["new-1"], ["frsky", "new-1"]])
def test_a_link_keeps_its_event_when_its_class_is_named_or_merged(ids):
    tracker, events = Tracker(), []
    before = Detection("new-1", 0.1, 2, 0, 10, 9, [[0, 1, 50, 59]], None, -9, class_ids=["new-1"])
    for frame in range(80):
        link = before if frame < 5 else replace(before, label="quad", class_ids=ids)
        events += tracker.update(record(frame * FRAME, [link]))
    assert [(one.event, one.label) for one in events] == [
        ("appeared", "new-1"),
        ("updated", "quad"),
    ]
    assert events[1].id == events[0].id and events[1].time == 5 * FRAME


def test_a_rare_clear_burst_adds_up():
    assert kinds(play(4, lambda frame: frame % 12 == 0, score=0.35))[0] == ("appeared", 1)


def test_strays_raise_nothing():
    assert play(60, lambda frame: frame % 30 == 0, score=0.85, margin=1.2) == []
    assert play(60, lambda frame: frame % 4 == 0, label=None, score=1.1) == []


def test_a_steady_link_near_the_threshold_is_reported_before_the_end():
    for label, score in ("link", 0.95), (None, 1.2):
        assert play(10, lambda _: True, label=label, score=score, margin=1.2)[0].time < 4


def test_a_recording_of_one_frame_is_reported():
    assert kinds(play(FRAME, lambda _: True, score=0.9)) == [("appeared", 1), ("gone", 1)]


def test_one_clear_burst_is_an_event_unless_the_bands_edge_cuts_it():
    assert kinds(play(5, lambda frame: frame == 9, score=0.2))[0] == ("appeared", 1)
    assert play(5, lambda frame: frame == 9, score=0.2, boxes=[[0, 1, 0, 9]]) == []


def test_a_link_stays_one_event_while_the_radio_scans_elsewhere():
    events = play(30, lambda frame: frame % 200 < 4, tuned=lambda frame: 1e9 * (frame % 200 >= 4))
    assert [one for one in kinds(events) if one[0] != "updated"] == [("appeared", 1), ("gone", 1)]


def test_ignored_bands_and_faint_links_raise_nothing():
    assert play(2, lambda _: True, tracker=Tracker(ignore=[(-5, 8), (8, 14)])) == []
    assert play(2, lambda _: True, tracker=Tracker(min_snr=10)) == []
    assert play(2, lambda _: True, tracker=Tracker(ignore=(0, 3), min_snr=9))


def test_strays_do_not_hide_the_next_unknown_link_behind_the_last():
    tracker, events = Tracker(), []
    for frame in range(400):
        is_link = frame < 40 or frame > 350
        boxes = [[0, 1 + frame % 7 * 9, 50, 59]]
        one = Detection(None, 1.9 if is_link else 1.25, 1, 0, 9, 9, boxes)
        events += tracker.update(record(frame * FRAME, [one] if is_link or frame % 10 == 0 else []))
    assert kinds(events) == [("appeared", 1), ("gone", 1), ("appeared", 2)]


@pytest.mark.parametrize("length", [0.45, 1, 4, 200])
@pytest.mark.parametrize(("label", "score"), [(None, 1.9), (None, 1.3), ("link", 0.95)])
def test_a_steady_link_in_long_frames_is_one_event(length, label, score):
    events = play(100 * length, lambda _: True, length=length, label=label, score=score, margin=1.1)
    assert [one for one in kinds(events) if one[0] != "updated"] == [("appeared", 1), ("gone", 1)]
    assert events[0].frames <= 50
    assert events[-1].frames == 100


@pytest.mark.parametrize("length", [0.45, 1, 4])
def test_long_frames_end_a_link_by_their_silence_and_raise_nothing_for_strays(length):
    *_, gone = play(60 * length, lambda frame: frame < 30, length=length)
    assert 3 < gone.time - gone.last_time <= 3 + length
    assert (
        play(200 * length, lambda frame: frame % 4 == 0, length=length, label=None, score=1.1) == []
    )


def unknown(column, width=20, length=10, row=0):
    boxes = [[row, row + length, column, column + width]]
    return Detection(None, 1.9, 1, column / 4 - 32, (column + width) / 4 - 32, 9, boxes)


def appeared(heard_in, frames=200):
    tracker = Tracker()
    events = [one for n in range(frames) for one in tracker.update(record(n * FRAME, heard_in(n)))]
    return [one for one in events if one.event != "updated"]


def hop(frame, step):
    return 5 + frame * step % 200


@pytest.mark.parametrize("other", [{"width": 45}, {"length": 40}], ids=str)
def test_two_unknown_hoppers_in_one_band_are_two_tracks_that_end_apart(other):
    def heard_in(n):
        return [unknown(hop(n, 37))] * (n < 60) + [unknown(hop(n, 71), row=200, **other)]

    first, second, gone = appeared(heard_in)
    assert kinds([first, second]) == [("appeared", 1), ("appeared", 2)]
    assert second.time < 1
    assert (gone.event, gone.frames) == ("gone", 60)


def test_two_alike_unknowns_on_their_own_channels_are_two_tracks():
    first, second, gone = appeared(lambda n: [unknown(20)] * (n < 60) + [unknown(150)])
    bands = {(one.freq_low_hz, one.freq_high_hz) for one in (first, second)}
    assert bands == {(-27, -22), (5.5, 10.5)}
    assert (gone.event, gone.freq_low_hz) == ("gone", -27)


@pytest.mark.parametrize(
    "heard_in",
    [
        lambda n: [unknown(hop(n, 37))],
        lambda n: [unknown(hop(n // 3, 37))],  # it dwells
        lambda n: [unknown(hop(n, 37)), unknown(hop(n, 71), row=200)],  # it is taken for two
        lambda n: [unknown(hop(n, 37), length=5 + n * 13 % 90)],
        lambda n: [unknown(hop(n, 37)), unknown(hop(n, 37) + 22, width=4)],  # with a skirt
        lambda n: [unknown(hop(n, 37)), unknown(0, width=3 + n % 9, row=200)],  # and a cut hop
        lambda n: [unknown(hop(n, 37)), unknown(hop(n, 71), length=1 + n % 9 * 11, row=200)],
    ],
)
def test_one_unknown_hopper_stays_one_track(heard_in):
    assert kinds(appeared(heard_in)) == [("appeared", 1)]


def test_a_link_that_the_bands_edge_cuts_counts_fully_once_it_repeats():
    assert appeared(lambda n: [unknown(170, width=86)])[0].time < 0.5
    assert appeared(lambda n: [unknown(170, 86, 5 + n * 13 % 90)] * (n % 3 == 0)) == []


CLEAR = Detection("link", 0.2, 2, 0, 9, 9, [[0, 1, 50, 59]])


def test_a_gap_in_a_recording_is_time_out_of_view():
    tracker = Tracker()
    events = [one for time in (0, 60, 200) for one in tracker.update(record(time, [CLEAR]))]
    assert kinds(events) == [("appeared", 1), ("updated", 1), ("gone", 1), ("appeared", 2)]


def follow(*parts):
    """Each part is seconds, a fault or None, and whether the link is heard."""
    tracker, frames = Tracker(), [one for seconds, *one in parts for _ in range(20 * seconds)]
    records = (
        replace(record(number * FRAME, [CLEAR] * heard), fault=fault)
        for number, (fault, heard) in enumerate(frames)
    )
    return [one for each in records for one in tracker.update(each)] + tracker.finish()


@pytest.mark.parametrize("fault", ["no_signal", "stuck", "clipping", "jammed"])
def test_a_link_is_not_gone_while_the_sensor_is_deaf(fault):
    first, *updates, last = follow((2, None, True), (200, fault, False), (2, None, True))
    assert (first.event, last.event, last.state) == ("appeared", "gone", "stopped")
    assert {one.event for one in updates} == {"updated"}
    assert (updates[0].time, updates[0].state, updates[-1].state) == (2, fault, "listening")
    assert updates[-2].last_time < 2


def test_a_link_that_masks_the_view_is_an_unknown_for_as_long():
    tracker, events = Tracker(), []
    for number in range(200):
        masked = {"fault": "masked", "floor_rise_db": 21.5} if number < 60 else {}
        events += tracker.update(replace(record(number * FRAME, []), **masked))
    first, *_, last = events
    assert (first.event, first.label, first.snr_db, first.time) == ("appeared", None, 21.5, FRAME)
    assert first.freq_high_hz - first.freq_low_hz == 100
    assert (last.event, last.id, round(last.time)) == ("gone", first.id, 6)


def test_a_link_that_left_meanwhile_is_gone_once_the_sensor_hears_again():
    *_, gone = follow((1, None, True), (10, "jammed", False), (9, None, False))
    assert (gone.event, round(gone.time), gone.state) == ("gone", 14, "listening")


def test_a_link_that_was_found_in_spite_of_a_fault_can_go_in_it():
    *_, gone = follow((1, "clipping", True), (9, "clipping", False))
    assert (gone.event, round(gone.time), gone.state) == ("gone", 4, "clipping")


@pytest.mark.parametrize(("jump", "moved"), [(9, 0), (3600, 3600), (-3600, -3600)])
def test_a_radios_link_outlasts_a_stall_and_a_step_of_the_clock(jump, moved):
    tracker, start = Tracker(), 1.8e9
    for number, (time, heard) in enumerate([(start, [CLEAR]), (start + jump, [])]):
        events = tracker.update(replace(record(time, heard), live=True, sample_start=number))
        assert "gone" not in [one.event for one in events]
    assert tracker.finish()[0].first_time == pytest.approx(start + moved, abs=30)


def test_what_cannot_be_tracked_is_refused():
    for call, complaint in [
        (lambda: Tracker().update(record(0, []).to_dict()), "not dict"),
        (
            lambda: Tracker().update(FrameRecord("a.npy", 32, 32, detections=[])),
            "a.npy has no time",
        ),
        (lambda: Tracker(gone_after=-1), "`gone_after` cannot be -1"),
        (lambda: Tracker(ignore="wifi"), "Cannot read the band"),
        (lambda: Tracker(ignore=[(2e9, 1e9)]), "low edge first"),
    ]:
        with pytest.raises(DronewatchError, match=complaint):
            call()


def test_an_unknown_that_looks_like_a_link_is_reported_sooner():
    def first(ambience):
        return play(10, lambda _: True, label=None, score=1.2, ambience=ambience)[0].time

    assert first(-5) < 0.5 < first(0)


@pytest.mark.parametrize(("snr_db", "labels"), [(0, ["link"]), (20, [None])])
def test_faint_near_misses_add_up_to_a_link_that_was_named_once(snr_db, labels):
    tracker, events = Tracker(), []
    miss = Detection(None, 1.2, 1.3, 0, 10, snr_db, [[0, 1, 50, 59]], "link", -3)
    for frame in range(30):
        heard = miss if frame else replace(miss, label="link", score=0.95)
        events += tracker.update(record(frame * FRAME, [heard]))
    assert [one.label for one in events] == labels


def test_near_misses_alone_name_nothing():
    events = play(5, lambda _: True, label=None, score=1.2, snr_db=0, nearest="link", ambience=-3)
    assert {one.label for one in events} == {None}
