import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensing import EPOCH, Sensor

from dronewatch import DronewatchError, History
from dronewatch.core.arrays import shrunk
from dronewatch.history import database, live, pruning, reader, rows, writer
from dronewatch.history.filters import Filter
from dronewatch.history.gaps import Hearing
from dronewatch.history.pruning import Caps

DAY = 86_400


def ids(site):
    return [one.id for one in History(site).events()]


def appeared(sensor):
    return [one.id for one in sensor.sent if one.event == "appeared"]


def test_a_locked_history_stops_no_event_and_gets_them_later(site, monkeypatch, caplog):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    sensor = Sensor(site)
    with closing(sqlite3.connect(site.folder / "history.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        sensor.fly("frsky").fly("syma")
        assert len(appeared(sensor)) == 2 and not ids(site)
        assert caplog.text.count("database is locked") == 1
    sensor.stop()
    assert ids(site) == appeared(sensor)
    assert all(one.has_picture and one.levels for one in History(site).events())


def test_a_sensor_that_cannot_write_is_not_lost_until_it_falls_silent(site, monkeypatch):
    def states():
        return [one.state for one in History(site).sensors()]

    for module, name in (database, "PATIENCE"), (writer, "HEARTBEAT"), (reader, "LOST_AFTER"):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(live, "STALE_AFTER", 1000)
    sensor = Sensor(site).hear(1)
    assert states() == ["lost"]
    with closing(sqlite3.connect(site.folder / "history.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        sensor.hear(1)
    assert states() == ["unrecorded"]
    monkeypatch.setattr(live, "STALE_AFTER", 0)
    assert states() == ["lost"]


def test_a_damaged_history_stops_no_event_and_is_not_overwritten(site):
    (path := site.folder / "history.sqlite").write_bytes(damaged := b"not a database" * 100)
    sensor = Sensor(site).fly("frsky")
    with pytest.raises(DronewatchError, match=r"not in the history: 1\..*move it away"):
        sensor.stop()
    assert appeared(sensor) and path.read_bytes() == damaged


def test_a_history_that_is_moved_away_starts_again(site, tmp_path):
    sensor = Sensor(site).fly("frsky")
    (site.folder / "history.sqlite").rename(tmp_path / "old")
    sensor.fly("syma").stop()
    assert ids(site) == appeared(sensor)[1:]
    assert History(site).coverage(Filter())[0].start >= EPOCH + 6
    with closing(sqlite3.connect(tmp_path / "old")) as old:
        assert old.execute("SELECT id FROM events").fetchall() == [(appeared(sensor)[0],)]


def test_a_reader_that_stalls_holds_up_no_event(site, caplog):
    sensor = Sensor(site).fly("frsky")
    with closing(sqlite3.connect(site.folder / "history.sqlite")) as other:
        other.executescript("BEGIN; SELECT * FROM events;")
        sensor.fly("syma")
        assert ids(site) == appeared(sensor) and not caplog.text


def test_old_events_go_with_the_listening_that_they_were_heard_in(site, monkeypatch):
    def at(days):
        monkeypatch.setattr(time, "time", lambda: EPOCH + days * DAY)
        return Sensor(site, days=30, time=time.time()).fly("frsky").stop()

    _, second, third = map(at, [0, 20, 40])
    assert ids(site) == appeared(second) + appeared(third)
    assert [one.start for one in History(site).coverage(Filter())] == [
        EPOCH + 20 * DAY,
        EPOCH + 40 * DAY,
    ]


def test_a_clock_that_jumps_ages_nothing(site, monkeypatch):
    monkeypatch.setattr(writer, "PRUNE_EVERY", 0)
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    unset = Sensor(site, days=1, time=0).fly("frsky").stop()
    monkeypatch.setattr(time, "time", lambda: EPOCH)
    sensor = Sensor(site, days=1).fly("frsky")
    monkeypatch.setattr(time, "time", lambda: EPOCH + 1000 * DAY)
    sensor.fly("syma").stop()
    assert ids(site) == appeared(unset) + appeared(sensor)


def test_over_its_size_the_oldest_pictures_go_first(site):
    sensor = Sensor(site, mb=1)
    for _ in range(50):
        sensor.hear(0.5, "frsky", side=256).hear(4)
    sensor.stop()
    pictured = [one.has_picture for one in History(site).events()]
    assert len(pictured) == 50 and pictured == sorted(pictured) and 20 <= sum(pictured) < 45
    assert (site.folder / "history.sqlite").stat().st_size < 1.05e6


def test_then_the_oldest_events_go(site):
    sensor = Sensor(site).fly("frsky").stop()
    with closing(database.open_for_writing(site.folder)) as db, database.transaction(db):
        for number in range(1, 8000):
            row = rows.EventRow(replace(sensor.sent[-1], id=number), "", 0)
            rows.save_event(db, 1, row, time.time())
        while pruning.prune(db, pruning.Caps(365, 1), time.time()):
            pass
    assert 1000 < len(kept := sorted(ids(site))) < 7000 and kept == [*range(kept[0], 8000)]
    assert not History(site).coverage(Filter())


@pytest.mark.parametrize(("days", "mb"), [(0, 10), (1, 0), (float("nan"), 10)])
def test_a_cap_that_would_delete_everything_is_refused(days, mb):
    with pytest.raises(DronewatchError, match="For no cap"):
        pruning.Caps(days, mb)


@given(st.lists(st.integers(0, 60), min_size=1, max_size=40), st.integers(1, 60))
def test_a_long_events_levels_stay_few_and_keep_their_peak(heights, repeats):
    seconds, levels = [list(one) for one in enumerate(heights * repeats)], []
    for first in range(0, len(seconds), 50):
        levels = rows.joined(levels, seconds[first : first + 51])
    assert len(levels) <= rows.MOST_LEVELS and levels[-60:] == seconds[-60:]
    assert max(one[1] for one in levels) == max(heights) and levels == sorted(levels)


@given(st.integers(1, 1400), st.data())
def test_a_shrunken_picture_loses_no_burst(size, data):
    pixels = np.zeros((size, 1), np.uint8)
    pixels[place := data.draw(st.integers(0, size - 1))] = 9
    (found,) = np.flatnonzero(small := shrunk(pixels, (256, 256)))
    assert len(small) == min(size, 256) and abs(found - place * len(small) / size) <= 1


def test_the_latest_frame_is_written_only_while_somebody_looks(site, monkeypatch, eventually):
    def written():
        sensor.hear(0.5, "frsky")
        return list(site.folder.glob(".live-*"))

    monkeypatch.setattr(live, "EVERY", 0)
    monkeypatch.setattr(live, "STALE_AFTER", 0.3)
    sensor, viewer = Sensor(site), live.LiveReader(site.folder)
    assert not written() and viewer.latest(1) is None
    eventually(lambda: written() and viewer.latest(1))
    eventually(lambda: not written())


ON_A_FULL_DISK = """
import contextlib, json, logging, os, sys
from sensing import Sensor
from dronewatch import History, Site
from dronewatch.history import live, reader, writer

def fill():
    with open(f"{sys.argv[1]}/filler", "ab", 0) as file, contextlib.suppress(OSError):
        while file.write(bytes(4096)):
            pass

def show():
    print(json.dumps([one.label for one in History(site).events()]))

logging.basicConfig()
writer.RETRY_AFTER = 0
site = Site.open_or_start(f"{sys.argv[1]}/site")
Sensor(site).fly("frsky").stop()
fill()
show()
os.truncate(f"{sys.argv[1]}/filler", 0)
sensor = Sensor(site, time=1.76e9).fly("syma")
fill()
sensor.fly("flysky", side=256)
show()
reader.LOST_AFTER = writer.HEARTBEAT = 0
live.STALE_AFTER = 1000
sensor.history._file.close()  # or the room in its log might do
fill()
sensor.hear(1)
assert History(site).sensors()[-1].state == "unrecorded"
os.truncate(f"{sys.argv[1]}/filler", 0)
sensor.stop()
show()
"""


@pytest.mark.slow
def test_a_full_disk_loses_nothing_and_can_be_read(tmp_path):
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    small_disk += ['mount -t tmpfs -o size=20m tmpfs "$0"; exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"], check=False).returncode:
        pytest.skip("cannot mount a small file system")
    line = [*small_disk, sys.executable, "-c", ON_A_FULL_DISK, tmp_path]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    seen = list(map(json.loads, done.stdout.splitlines()))
    assert [seen[0], seen[1][:2], seen[2]] == [
        ["frsky"],
        ["frsky", "syma"],
        ["frsky", "syma", "flysky"],
    ]
    assert "disk is full" in done.stderr


def test_a_scan_covers_its_bands_and_nothing_between(site):
    sensor = Sensor(site)
    for freq in [915e6, 5.8e9, 5.81e9] * 20:
        sensor.hear(0.5, freq=freq)
    sensor.stop()
    for band, unheard in ("915", 0), ("5.8", 0), ("2.4", 30):
        hearing = Hearing.of(History(site), Filter.parse(EPOCH, EPOCH + 30, None, band, None))
        assert hearing.unheard == unheard
    assert len(History(site).coverage(Filter.parse(None, None, None, None, None))) == 2


def test_a_site_remembers_the_caps_that_it_was_given(site):
    assert Caps.of(site.folder) == Caps(365, 1000)
    Sensor(site, days=math.inf, mb=5).stop()
    assert Caps.of(site.folder) == Caps(math.inf, 5)
    assert Caps.of(site.folder, mb=1000) == Caps(math.inf, 1000)
    (site.folder / "history-caps.json").write_text("[")
    with pytest.raises(DronewatchError, match="is damaged"):
        Caps.of(site.folder)
