import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sensing import BOX, EPOCH, FRAME, Sensor

from dronewatch import DronewatchError, History, Site
from dronewatch.history import reader, writer
from dronewatch.history.filters import Filter, moment
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass


def labels(site, **filters):
    return [one.label for one in History(site).events(**filters)]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    site = Site.open_or_start(tmp_path_factory.mktemp("busy"))
    roof = Sensor(site).fly("frsky", "flysky").fly(None).hear(30, "droneid").hear(4)
    roof.fly("analog_video", freq=5.8e9).stop()
    Sensor(site, "gate", time=EPOCH + 20).fly("frsky").stop()
    return site


def test_an_event_keeps_its_times_levels_and_evidence(site):
    sensor = Sensor(site).hear(1).hear(3, "frsky", snr_db=12).hear(9, "frsky", snr_db=25)
    sensor.hear(1, "frsky", snr_db=9).hear(4)
    (event,), history = History(site).events(), History(site)
    assert (event.id, event.sensor, event.ending) == (sensor.sent[0].id, "roof", "gone")
    assert (event.start, event.end) == (EPOCH + 1 + FRAME / 4, EPOCH + 13.5)
    assert (event.freq_low_hz, event.freq_high_hz) == (2.442e9, 2.445e9)
    assert (event.peak_snr_db, event.snr_db, event.frames) == (25, 9, 26)
    assert event.levels == [[n, 12 if n < 2 else 25 if n < 12 else 9] for n in range(13)]
    picture = history.picture(event.id)
    assert [one.boxes for one in picture.record.detections] == [[BOX]]
    assert (picture.pixels[BOX[0] : BOX[1], BOX[2] : BOX[3]] == 12).all()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"label": ["unknown", "flysky"]}, ["flysky", None]),
        ({"sensor": "gate"}, ["frsky"]),
        ({"band": "5.8"}, ["analog_video"]),
        ({"band": "2444-2446MHz", "label": "frsky", "sensor": "roof"}, ["frsky"]),
        ({"since": EPOCH + 30, "until": EPOCH + 31}, ["droneid"]),
        ({"since": "2025-06-15T15:07:25Z"}, ["analog_video"]),
        ({"label": "syma"}, []),
    ],
)
def test_filters(busy, filters, expected):
    assert labels(busy, **filters) == expected


@pytest.mark.parametrize(
    "filters",
    [
        {"label": "frsky' OR 1=1 --"},
        {"sensor": "rof"},
        {"since": "yesterday"},
        {"since": "2027"},
        {"since": "nan"},
        {"since": "1h", "until": "2h"},
        {"band": "2400"},
    ],
)
def test_a_slip_is_refused_and_not_taken_for_quiet_air(busy, filters):
    with pytest.raises(DronewatchError):
        History(busy).events(**filters)


def test_a_time_without_a_zone_is_the_computers(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1")
        time.tzset()
        local = moment("2027-01-31 22:00"), moment("2027-01-31")
    time.tzset()
    assert local == (moment("2027-01-31T21:00Z"), moment("2027-01-30T23:00:00+00:00"))
    assert moment("1.5h") == pytest.approx(time.time() - 5400, abs=60)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(since=st.floats(-5, 60), length=st.floats(0.1, 60), size=st.integers(1, 4))
def test_pages_and_the_timeline_miss_and_repeat_nothing(busy, monkeypatch, since, length, size):
    history, wanted = History(busy), Filter(EPOCH + since, EPOCH + since + length)
    everything = history.latest(Filter(), 100)[::-1]
    expected = [one for one in everything if one.end >= wanted.since and one.start <= wanted.until]
    monkeypatch.setattr(reader, "AT_ONCE", size)
    assert list(history.each(wanted)) == expected
    found, before = [], None
    while page := history.latest(wanted, size, before):
        found, before = found + page, (page[-1].start, page[-1].id)
    assert found[::-1] == expected
    assert sum(one.events for one in history.activity(wanted, size)) == len(expected)


def test_past_events_follow_their_class_and_not_its_name(learned):
    Sensor(learned).fly("new-1").fly("frsky").fly("syma").stop()
    learned.rename("frsky", "old")
    learned.rename("new-1", "frsky")
    assert labels(learned) == ["frsky", "old", "syma"]
    assert labels(learned, label="new-1") == labels(learned, label="frsky") == ["frsky"]
    learned.merge("old", "syma")
    learned.mark("syma", "friendly")
    learned.rename("syma", "ours")
    assert [(one.label, one.heard_as, one.friendly) for one in History(learned).events()] == [
        ("frsky", "new-1", False),
        ("ours", "frsky", True),
        ("ours", "syma", True),
    ]
    learned.roll_back(2)
    assert labels(learned) == ["new-1", "frsky", "syma"]


def test_a_new_class_does_not_inherit_the_events_of_a_removed_one(site):
    Sensor(site).fly("syma").stop()
    examples = site.model().gate.examples_of(editing.find_class(site.model(), "syma"))
    site.remove("syma")
    link = LinkClass(label="syma", kind="friendly", ids=("added-1",))
    site.publish(editing.added(site.model(), link, examples, []), "Added.")
    Sensor(site, time=EPOCH + 100).fly("syma").stop()
    assert [one.kind for one in History(site).events()] == ["removed", "friendly"]


def test_quiet_air_differs_from_no_listening(site):
    sensor = Sensor(site).hear(10).hear(5, fault="jammed").hear(5)
    sensor.time += 60
    sensor.hear(10, freq=5.8e9).stop()
    spans = History(site).coverage(Filter())
    assert [(one.state, one.start - EPOCH, one.end - EPOCH) for one in spans] == [
        ("listening", 0, 10),
        ("jammed", 10, 15),
        ("listening", 15, 20),
        ("listening", 80, 90),
    ]
    assert History(site).coverage(Filter.parse(bands="5.8")) == spans[-1:]


def test_a_recording_without_a_date_is_placed_where_it_was_played(site):
    began = time.time()
    Sensor(site, time=0, live=False).hear(1).fly("frsky").stop()
    (event,) = History(site).events(since="1h")
    assert began <= event.start <= time.time() and event.first_time == 1 + FRAME / 4


def test_a_sensor_that_falls_silent_is_lost_with_its_links(site, monkeypatch):
    monkeypatch.setattr(reader, "LOST_AFTER", 1000)
    history, sensor = History(site), Sensor(site).hear(2, "frsky")
    assert [one.ending for one in history.on_air()] == [None]
    assert [one.state for one in history.sensors()] == ["listening"]
    monkeypatch.setattr(reader, "LOST_AFTER", 0)
    assert not history.on_air() and [one.ending for one in history.events()] == ["lost"]
    assert [one.state for one in history.sensors()] == ["lost"]
    sensor.history.stop()
    assert [one.ending for one in history.events()] == ["stopped"]
    assert [one.state for one in history.sensors()] == ["stopped"]


def test_only_the_same_radio_takes_the_place_of_one_that_has_ended(site, monkeypatch):
    def listed():
        return [(one.status["source"], one.state) for one in History(site).sensors()]

    monkeypatch.setattr(reader, "LOST_AFTER", 1000)
    monkeypatch.setattr(writer, "HEARTBEAT", 0)
    beside = Sensor(site, source="a").hear(1)
    Sensor(site, source="a").hear(1).stop()
    Sensor(site, source="b").hear(1).stop()
    Sensor(site, source="b", live=False).hear(1).stop()
    beside.hear(1)
    assert listed() == [("a", "listening"), ("a", "stopped"), ("b", "stopped")]
    Sensor(site, source="b").hear(1)
    assert listed() == [("a", "listening"), ("a", "stopped"), ("b", "listening")]
    History(site).forget(History(site).sensors()[1].run)
    assert listed() == [("a", "listening"), ("b", "listening")]


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        ("UPDATE events SET levels = '['", "move it away"),
        ("DELETE FROM links", "move it away"),
        ("DROP TABLE events", "move it away"),
        ("PRAGMA user_version = 99", "Upgrade"),
    ],
)
def test_a_history_that_cannot_be_read_says_why(site, damage, advice):
    Sensor(site).fly("frsky").stop()
    with closing(sqlite3.connect(site.folder / "history.sqlite")) as db:
        db.executescript(damage)
    with pytest.raises(DronewatchError, match=advice):
        labels(site)
