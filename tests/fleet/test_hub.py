"""A hub and its sensors, through a real broker with the example's configuration."""

import base64
import secrets
import signal
import subprocess
import zlib
from dataclasses import replace

import numpy as np
import pytest
from sensing import Sensor
from waiting import wait_until

from dronewatch import History, Site, simulator
from dronewatch.console.fleet import by_link, dropped_messages
from dronewatch.core.paths import SITE_HISTORY
from dronewatch.discovery.new_classes import discover
from dronewatch.errors import DronewatchError
from dronewatch.fleet import admission, joint_pool, pieces
from dronewatch.fleet.messages import Batch, encode
from dronewatch.fleet.unsent import UnsentHistory, unsent_unknowns
from dronewatch.separation.views import deflate


def labels(site):
    return [one.label for one in site.classes()]


def events(site):
    return sorted(History(site).events(), key=lambda one: one.id)


def batch(*rows):
    return encode(Batch(token=secrets.token_hex(8), rows=[*rows]))


def ask(client, topic, payload):
    client.publish(topic, payload)
    wait_until(lambda: client.receive(0.05))


def test_two_sensors_teach_the_hub_and_its_changes_reach_both(fleet, unknowns):
    fleet.start_hub()
    roof, mast = fleet.join("roof"), fleet.join("mast")
    roof.site.add(unknowns[:8])
    mast.site.add(unknowns[8:])
    assert roof.deliver() and mast.deliver()
    assert (len(roof.site.pool), len(fleet.site.pool)) == (0, len(unknowns))
    assert {one["sensor"] for one in fleet.site.pool.heard(range(99))} == {"roof", "mast"}

    before = labels(fleet.site)
    assert [one.label for one in discover(fleet.site, 10)] == ["new-1"]
    wait_until(lambda: labels(roof.site) == labels(mast.site) == [*before, "new-1"])
    assert mast.site.model().gate == fleet.site.model().gate
    with pytest.raises(DronewatchError, match="is the hub's"):
        mast.site.rename("new-1", "mine")

    sensor = Sensor(roof.site).fly("new-1")
    fleet.site.rename("new-1", "a/+#")
    assert roof.deliver()
    assert [(one.label, one.heard_as) for one in events(fleet.site)] == [("a/+#", "new-1")]
    wait_until(lambda: [one.label for one in events(roof.site)] == ["a/+#"])
    sensor.stop()
    mast.site.roll_back(1)
    wait_until(lambda: labels(mast.site)[-1] == "a/+#")
    fleet.site.roll_back(1)
    wait_until(lambda: labels(roof.site) == labels(mast.site) == before)


def test_a_late_sensor_has_the_model_at_once_and_fetches_only_the_new_class(
    fleet, unknowns, monkeypatch
):
    fleet.site.add(unknowns)
    discover(fleet.site, 10)
    fleet.start_hub()
    fetched, inflate = [], zlib.decompress
    monkeypatch.setattr(
        "dronewatch.fleet.downloads.inflated", lambda data: fetched.append(data) or inflate(data)
    )
    assert labels(fleet.join("mast").site)[-1] == "new-1"
    assert 0 < sum(map(len, fetched)) < 200_000


def test_what_is_heard_without_a_hub_or_a_broker_arrives_later_and_once(fleet, broker, unknowns):
    roof = fleet.join("roof")
    known = labels(roof.site)[0]
    sensor = Sensor(roof.site).fly(known)
    roof.site.add(unknowns)
    assert not roof.deliver(0.2)
    stop_hub = fleet.start_hub()
    wait_until(lambda: events(fleet.site))
    broker.kill()
    sensor.fly(None).hear(1, known).stop()
    stop_hub()
    broker.start()
    fleet.start_hub()
    assert roof.deliver()
    assert len(events(roof.site)) == 3 and events(fleet.site) == events(roof.site)
    assert all(one.has_picture for one in events(fleet.site))
    assert len(fleet.site.pool) == len(unknowns)
    assert [(one.sensor, one.state) for one in History(fleet.site).sensors()] == [
        ("roof", "stopped")
    ]


def test_a_sensors_own_friendly_mark_shows_at_the_hub(fleet, small, tmp_path):
    known = small.classes[0].label
    Site.open_or_start(tmp_path / "roof", small).mark(known, "friendly")
    fleet.start_hub()
    for name in "roof", "mast":
        member = fleet.join(name)
        Sensor(member.site, name).hear(2, known)
        assert member.deliver()
    heard = events(fleet.site)
    assert {(one.sensor, one.friendly) for one in heard} == {("roof", True), ("mast", False)}
    assert len(by_link(heard)) == 2
    for label, rows in ("new-1", 1), ("own-1", 2):
        assert len(by_link(replace(one, label=label, kind="unreviewed") for one in heard)) == rows


def test_a_hubs_history_that_is_moved_away_is_whole(fleet, tmp_path):
    fleet.start_hub()
    sensor = Sensor((roof := fleet.join("roof")).site).fly(None)
    assert roof.deliver()
    moved = Site.open_or_start(tmp_path / "moved", roof.site.model())
    (fleet.site.folder / SITE_HISTORY).rename(moved.folder / SITE_HISTORY)
    sensor.fly(None)
    assert roof.deliver()
    assert len(events(moved)) == len(events(fleet.site)) == 1


def test_a_sensors_history_that_is_moved_away_is_whole_and_sharing_goes_on(fleet, small, tmp_path):
    fleet.start_hub()
    sensor = Sensor((roof := fleet.join("roof")).site).fly(None)
    assert roof.deliver()
    moved = Site.open_or_start(tmp_path / "moved", small)
    (roof.site.folder / SITE_HISTORY).rename(moved.folder / SITE_HISTORY)
    sensor.fly(None).fly(None).stop()
    assert roof.deliver()
    assert [len(events(one)) for one in (moved, roof.site, fleet.site)] == [1, 2, 3]


def test_a_login_speaks_only_as_itself_and_publishes_no_model(fleet, broker, small, tmp_path):
    fleet.start_hub()
    roof, impostor = fleet.join("roof"), fleet.join("mast", login="roof")
    Sensor(impostor.site, "mast").fly(None)
    index, _ = pieces.split(small, "f" * 8, 7)
    broker.client("mast").publish("dronewatch/hub/model", encode(index), retain=True)
    assert not impostor.deliver(0.3)

    # Nor can it take over another's event, by its id.
    Sensor(roof.site).fly(None)
    assert roof.deliver()
    (real,) = events(fleet.site)
    rows = UnsentHistory(impostor.site, lambda: None)(100).rows
    forged = next(one for one in rows if one["table"] == "events") | {"id": real.id, "frames": 99}
    client = broker.client("mast", "dronewatch/hub/answers/mast")
    ask(client, "dronewatch/mast/history", batch(forged))
    assert events(fleet.site) == [real]
    assert "f" * 8 not in {one.hub for one in roof.site.classes()}


def test_bad_messages_are_dropped_and_counted(fleet, broker, unknowns, tmp_path, monkeypatch):
    monkeypatch.setattr(admission, "SAVE_EVERY", 0)
    monkeypatch.setattr(joint_pool, "SHARE", 10)
    monkeypatch.setattr(joint_pool, "COUNT_EVERY", 1)
    fleet.start_hub()
    (source := Site.open_or_start(tmp_path / "source", fleet.site)).add(unknowns)
    rows = unsent_unknowns(source, 100).rows
    blank = replace_view(rows[0], np.zeros((512, 65), np.uint8))
    short = replace_view(rows[0], np.ones((3, 65), np.uint8))
    client = broker.client("mast", "dronewatch/hub/answers/mast")
    nested = base64.urlsafe_b64encode(zlib.compress(b"[" * 200_000 + b"\n")).decode()
    deep = {"table": "pictures", "id": 1, "picture": nested}
    for payload in b"", b"junk", zlib.compress(b"[]"), zlib.compress(bytes(10**7)):
        client.publish("dronewatch/mast/history", payload)
    ask(client, "dronewatch/mast/history", twice := batch({"table": "runs"}, deep))
    client.publish("dronewatch/mast/history", twice)
    ask(client, "dronewatch/mast/unknowns", batch(blank, short, {"view": 5}, *rows))
    expected = {"malformed": 8, "oversized": 1, "repeated": 1}
    wait_until(lambda: dropped_messages(fleet.site.folder) == expected)
    assert len(fleet.site.pool) == 9

    for _ in range(3000):
        client.publish("dronewatch/mast/history", b"flood")
    wait_until(lambda: client.receive(0) or "flooding" in dropped_messages(fleet.site.folder))
    roof = fleet.join("roof")
    Sensor(roof.site).fly(None)
    assert roof.deliver() and len(events(fleet.site)) == 1


def replace_view(row, view):
    return row | {"view": base64.urlsafe_b64encode(deflate(view)).decode()}


@pytest.mark.parametrize("damage", ["piece", "numbers"])
def test_a_damaged_model_is_refused(damage, fleet, broker, small, caplog):
    gate = small.gate.with_thresholds(
        [np.nan if damage == "numbers" else 1] * 3, small.gate.usual_threshold
    )
    classes = [one.model_copy(update={"label": f"{one.label}!"}) for one in small.classes]
    index, cut = pieces.split(replace(small, gate=gate, classes=classes), "f" * 8, 2)
    hub, roof = broker.client("hub"), fleet.join("roof")
    for name in "manifest.json", "gate/thresholds":
        (checksum,) = index.parts[name]
        piece = cut[checksum] + b" " * (damage == "piece")
        hub.publish(f"dronewatch/hub/pieces/{checksum}", zlib.compress(piece), retain=True)
    hub.publish("dronewatch/hub/model", encode(index), retain=True)
    wait_until(lambda: "is refused" in caplog.text)
    assert roof.site.version == 1


def test_a_sensor_whose_frames_do_not_fit_keeps_its_pool(fleet, small, unknowns, tmp_path, caplog):
    geometry = small.geometry.model_copy(update={"average": 4})
    other = replace(small, geometry=geometry, provenance=["Trained on my own."])
    Site.open_or_start(tmp_path / "roof", other).add(unknowns)
    fleet.start_hub()
    roof = fleet.join("roof")
    assert not roof.deliver(0.5) and "other frames" in caplog.text
    assert len(roof.site.pool) == len(unknowns)


def test_a_history_that_was_started_again_is_owed_whole(small, tmp_path):
    site = Site.open_or_start(tmp_path / "site", small)
    Sensor(site).fly(None).stop()
    assert not (owed := UnsentHistory(site, lambda: 1, is_new=True))(100).rows
    for path in site.folder.glob("history.*"):
        path.unlink()
    Sensor(site).fly(None)
    assert [one["table"] for one in owed(100).rows].count("events") == 1


def test_one_site_has_one_role(fleet, broker, command):
    fleet.start_hub()
    fleet.join("roof")
    hub = "hub", "--mqtt", broker.url("hub"), "--mqtt-ca", broker.ca
    assert "runs on" in command.refuses(*hub, fleet.site.folder)
    assert "a sensor's site" in command.refuses(*hub, fleet.site.folder.parent / "roof")
    with pytest.raises(DronewatchError, match="is the hub's"):
        fleet.join("hub")


@pytest.mark.slow
@pytest.mark.gnuradio
def test_a_link_that_one_sensor_heard_is_named_by_another(
    broker, command, recording, air, tmp_path
):
    def watch(name, path):
        login = "--mqtt", broker.url(name), "--mqtt-ca", broker.ca
        return command("watch", path, "--site", tmp_path / name, "--name", name, *login, "--share")

    line = "--mqtt", broker.url("hub"), "--mqtt-ca", broker.ca, "--tune-seconds", 0
    with subprocess.Popen(command.line("hub", tmp_path / "hub", *line)) as hub:
        try:
            listener = broker.client("mast", "dronewatch/hub/model")
            wait_until(lambda: listener.receive(0.05))
            printed = watch("roof", recording)
            site = Site(tmp_path / "hub")
            assert {one["id"] for one in printed} == {one.id for one in events(site)}
            assert all(one.ending == "stopped" for one in events(site))
            wait_until(lambda: listener.receive(0.05))
            later = simulator.write_sigmf(
                air("generic_triplet_hopper", seed=9), tmp_path / "b", 0.4
            )
            assert {one["label"] for one in watch("mast", later)} == {"new-1"}
        finally:
            hub.send_signal(signal.SIGTERM)
    assert hub.returncode == 0
    assert {one["sensor"] for one in command("events", site.folder)} == {"roof", "mast"}
