import csv
import io
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from sensing import BOX, EPOCH, Sensor

from dronewatch import History, Site
from dronewatch.console.figures import trend
from dronewatch.console.pool_worker import drawn
from dronewatch.console.timeline import Timeline
from dronewatch.discovery.new_classes import discover
from dronewatch.history import reader
from dronewatch.history.filters import Filter

NAME = '=1"><img src=x onerror=alert(1)> & ../ü'
PAGES = "/", "/history", "/discoveries", "/classes", "/parts/waterfalls"


@pytest.fixture(scope="module")
def heard_site(tmp_path_factory, unknowns):
    site = Site.open_or_start(tmp_path_factory.mktemp("site") / "<u>")
    site.add(unknowns)
    discover(site, 10)
    Sensor(site, NAME).fly("new-1").fly("frsky").fly(None).stop()
    site.rename("new-1", NAME)
    return site


@pytest.fixture(scope="module")
def console(serve, heard_site):
    return serve(heard_site)


def contents(site):
    return {path: path.read_bytes() for path in site.folder.rglob("*") if path.is_file()}


def test_every_page_escapes_names_and_no_get_changes_a_file(console, heard_site):
    before, id = contents(heard_site), console.json("/api/events")["events"][-1]["id"]
    filtered = f"/history?{urlencode({'label': NAME, 'sensor': NAME})}"
    for path in *PAGES, filtered, f"/history/{id}":
        answer = console.ask(path)
        assert answer.code == 200 and "<img src=x" not in answer.text and "<u>" not in answer.text
        assert not re.search(r'(src|href|action)="(\w+:)?//', answer.text)
    for path, methods in console.json("/api/openapi.json")["paths"].items():
        answer = console.ask(f"{path.format(id=id, part='meta')}?label=frsky&name=x&version=1")
        assert answer.code == (404 if "snapshot" in path else 200 if "get" in methods else 405)
    assert b"&lt;img src=x" in (pool := drawn(heard_site)) and b"<img src=x" not in pool
    assert contents(heard_site) == before


def test_the_manual_has_every_route(console):
    manual = (Path(__file__).parents[2] / "docs/console.md").read_text()
    for path in console.json("/api/openapi.json")["paths"]:
        assert path.format(id="ID", part="meta") in manual


def test_events_come_in_pages_and_as_files(console, heard_site):
    everything = [one.to_dict() for one in History(heard_site).events()]
    first = console.json("/api/events?limit=2")
    second = console.json(f"/api/events?limit=2&before={first['next']}")
    assert first["events"] + second["events"] == everything[::-1] and second["next"] is None
    assert list(map(json.loads, console.ask("/api/events.jsonl").text.splitlines())) == everything
    sheet = console.ask("/api/events.csv?label=new-1").data.decode("utf-8-sig")
    assert [one["label"] for one in csv.DictReader(io.StringIO(sheet))] == [f"'{NAME}"]


def test_an_events_picture_has_its_burst_marked(console):
    id = console.json("/api/events?label=unknown")["events"][0]["id"]
    image = np.asarray(Image.open(io.BytesIO(console.ask(f"/api/events/{id}/picture.png").data)))
    rows, columns = np.nonzero((image == 255).all(axis=2))
    assert [rows.min() + 1, rows.max(), columns.min() + 1, columns.max()] == BOX


def test_only_a_snapshot_is_served_as_one(serve, site, tmp_path):
    sensor, console = Sensor(site).fly("frsky").fly("syma"), serve(site)
    paths = tmp_path / "event-20270101T000000Z-1-0.sigmf-meta", tmp_path / "secret.sigmf-meta"
    for event, path in zip(sensor.sent[::2], paths, strict=True):
        path.with_suffix(".sigmf-data").write_text("samples")
        sensor.history.add_snapshot(event.id, path)
    ours, other = (
        console.ask(f"/api/events/{one.id}/snapshot.sigmf-data") for one in sensor.sent[::2]
    )
    assert (ours.text, other.code) == ("samples", 404)


def test_prometheus_reads_the_metrics(serve, site, monkeypatch):
    def metrics():
        families = text_string_to_metric_families(console.ask("/metrics").text)
        return {(one.name, *one.labels.values()): one.value for f in families for one in f.samples}

    monkeypatch.setattr(reader, "LOST_AFTER", 1000)
    console, sensor = serve(site), Sensor(site, NAME).fly("frsky").hear(2, "frsky")
    sensor.history.add_status({"state": "jammed", "source": "radio", "live": True, "drops": 7})
    assert (
        metrics().items()
        >= {
            ("dronewatch_listening", NAME, "radio"): 0,
            ("dronewatch_state", NAME, "radio", "jammed"): 1,
            ("dronewatch_dropped_frames_total", NAME, "radio"): 7,
            ("dronewatch_events_total", "frsky", NAME): 2,
            ("dronewatch_links_on_air", "drone", "frsky", NAME): 1,
            ("dronewatch_pooled_unknowns",): len(site.pool),
        }.items()
    )
    monkeypatch.setattr(reader, "LOST_AFTER", 0)
    assert metrics()["dronewatch_state", NAME, "radio", "lost"] == 1


def test_a_cluster_is_learned_decided_on_and_undone(serve, site, eventually):
    def kinds():
        return {one["label"]: one["kind"] for one in console.json("/api/discoveries")}

    console = serve(site)
    first = console.ask("/parts/pool")
    assert first.code == 202 and "being clustered" in first.text
    eventually(lambda: time.sleep(0.2) or console.ask("/parts/pool").code == 200)
    shown = console.ask("/parts/pool").text
    form = dict(re.findall(r'name="(\w+)" value="(\d+)"', shown))
    age = re.search('data-part="(.*?)"', shown)[1]
    assert "Learn it now" in shown and "Nothing has changed" in console.ask(age).text
    assert "Show the newer" in console.ask("/parts/pool/age?made=0").text
    assert console.json("/api/learn", form)["change"].startswith("Discovered new-1")

    stale, again = console.ask("/parts/pool"), console.ask("/api/learn", form)
    assert stale.code == 202 and re.search("<fieldset disabled>.*Learn it", stale.text, re.DOTALL)
    assert again.code == 409 and "changed meanwhile" in again.text
    console.json("/api/classes/mark", {"label": "new-1", "kind": "friendly"})
    console.json("/api/classes/name", {"label": "new-1", "name": "ours"})
    assert kinds() == {"ours": "friendly"}
    assert console.json("/api/classes/merge", {"label": "ours", "into": "syma"})["version"] == 5
    assert console.ask("/api/rollback", {"version": 3, "current": 4}).code == 409
    console.json("/api/rollback", {"version": 4, "current": 5})
    assert kinds() == {"ours": "friendly"}
    assert [one["version"] for one in console.json("/api/versions") if one["current"]] == [6]


def test_an_undo_that_waits_for_a_learner_discards_nothing(serve, site, caplog, eventually):
    caplog.set_level("INFO")
    with ThreadPoolExecutor() as browser, site.locked():
        undo = browser.submit(serve(site).ask, "/api/rollback", {"version": 1, "current": 1})
        eventually(lambda: "Waiting for another" in caplog.text)
        site.rename("syma", "toy")
    assert undo.result().code == 409 and site.version == 2


@pytest.mark.parametrize(
    ("path", "body", "code", "advice"),
    [
        ("/api/classes/name", {"label": "nope", "name": "x"}, 400, "no class 'nope'"),
        ("/api/classes/name", {"label": "syma", "name": "frsky"}, 400, "already"),
        ("/api/classes/name", {"label": "syma", "name": "\ud800"}, 400, "cannot be a name"),
        ("/api/classes/name", {"label": "syma"}, 422, "name: Field required"),
        ("/api/classes/name", b"{", 422, "JSON"),
        ("/api/classes/name", b"\xff", 400, "parsing"),
        ("/api/classes/mark", {"label": "syma", "kind": "unreviewed"}, 422, "'friendly'"),
        ("/api/classes/merge", {"label": "syma", "into": "syma"}, 400, "with itself"),
        ("/api/rollback", {"version": 10**30}, 400, "no version"),
        ("/api/learn", {"min_size": 1000}, 409, "more frames"),
        ("/api/events?lable=droneid", None, 400, "no filter 'lable'"),
        ("/api/events?since=noon", None, 400, "Cannot read the time"),
        ("/api/events?before=1_nan", None, 400, "`next`"),
        ("/api/coverage?sensor=rof", None, 400, "no sensor 'rof'"),
        ("/api/sensors/forget", {"run": 10**30}, 400, "No sensor"),
        ("/api/events?limit=0", None, 422, "limit"),
        (f"/api/events/{10**30}", None, 422, "id"),
        ("/history/7", None, 404, "no event 7"),
        ("/static/../app.py", None, 404, "Not Found"),
    ],
)
def test_a_bad_request_is_told_why_and_changes_nothing(
    console, heard_site, path, body, code, advice
):
    answer = console.ask(path, body)
    assert answer.code == code and advice in json.loads(answer.text)["error"]
    assert heard_site.version == 3


VALUES = st.text(max_size=8) | st.floats().map(repr) | st.datetimes().map(str)
VALUES |= st.sampled_from(["0", "", "1e3-1e999", "999999999w", "2.4", "frsky", "1.75e9_1", "4e9"])


@settings(max_examples=80)
@given(
    st.sampled_from(["/history", "/api/events", "/api/coverage", "/api/events.csv"]),
    st.dictionaries(
        st.sampled_from(["since", "until", "label", "band", "before"]), VALUES, max_size=2
    ),
)
def test_fuzz_filters(console, path, filters):
    assert console.ask(f"{path}?{urlencode(filters)}").code in (200, 400)


def test_empty_pages_say_what_to_do(serve, tmp_path):
    console = serve(site := Site.open_or_start(tmp_path))
    for path in "/", "/history", "/discoveries":
        assert re.search(r'class="empty">[^\n]*dronewatch watch', console.ask(path).text)
    assert "no sensor can hear" in console.ask("/").text
    assert b"No cluster among them" in drawn(site)


def test_the_timeline_counts_faults_and_absence_as_gaps(site):
    sensor = Sensor(site).fly("frsky").fly("frsky").hear(8, fault="jammed").hear(10)
    sensor.time += 20
    sensor.hear(10).stop()
    timeline = Timeline.of(History(site), Filter(EPOCH, EPOCH + 100))
    assert (np.array(timeline.longest_gaps) - EPOCH).tolist() == [[12, 20], [30, 50], [60, 100]]
    assert [(one.name, one.events) for one in timeline.links] == [("frsky", 2)]


@pytest.mark.parametrize(
    ("levels", "word"),
    [
        ([9], "new"),
        ([9, 11, 13], "rising"),
        ([40] * 30 + [9, 10, 8] * 4, "steady"),
        ([20, 9, 9], "falling"),
    ],
)
def test_a_trend_is_of_the_last_seconds(levels, word):
    assert trend([list(one) for one in enumerate(levels)]) == word
