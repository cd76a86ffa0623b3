import json
from collections import deque
from importlib.resources import files
from xml.etree import ElementTree

import jsonschema
import pytest
import sigmf
import typer

from dronewatch.cli import app
from dronewatch.cli.outputs import OUTPUTS, Setting, with_output_options
from dronewatch.cli.watch import watch
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output

pytestmark = pytest.mark.gnuradio


def test_watch_feeds_every_output(command, short_recording, broker, certificates, udp, tmp_path):
    events = command(
        *("watch", short_recording, "--frames", tmp_path / "frames"),
        *("--mqtt", f"mqtts://me@127.0.0.1:{broker.tls_port}/roof", "--mqtt-ca", certificates.ca),
        *("--mqtt-password-file", broker.password_file, "--annotations", tmp_path / "seen"),
        *("--tak", udp.url, "--position", "-33.9,151.2,40"),
        *("--on-event", f"tee -a '{tmp_path}/on event'", "--name", "mast", "--home-assistant"),
    )
    assert list(map(json.loads, (tmp_path / "on event").read_text().splitlines())) == events
    assert {one["sensor"] for one in events} == {"mast"}
    assert sum(one.startswith("homeassistant/") for one in broker.retained()) == 4
    assert {one["event"] for one in events} == {"appeared", "gone"}
    assert [json.loads(payload) for _, payload in broker.collect(len(events))] == events
    markers = (ElementTree.fromstring(one) for one in iter(udp.read, None))
    alarms = (one for one in markers if one.get("type") == "b-d")
    assert [float(next(alarms).find("point").get("lat")) for _ in events] == [-33.9] * len(events)

    records = list(map(json.loads, (tmp_path / "frames").read_text().splitlines()))
    annotated = sigmf.fromfile(str(tmp_path / "seen" / short_recording.name))
    annotated.validate()
    boxes = [box for record in records for one in record["detections"] for box in one["boxes"]]
    assert len(annotated.get_annotations()) == len(boxes) > 0

    for kind, printed in ("event", events), ("frame", records):
        schema = (files("dronewatch.outputs") / f"schemas/{kind}.schema.json").read_text()
        for one in printed:
            jsonschema.validate(one, json.loads(schema))


def test_a_refused_login_fails_watch(command, short_recording, broker):
    url = f"mqtt://me@127.0.0.1:{broker.port}"
    assert "refused the login" in command.refuses("watch", short_recording, "--mqtt", url)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--tak udp://127.0.0.1", "--tak needs --position"),
        ("--position 1,2", "--position needs --tak"),
        ("--mqtt-ca ca.pem", "--mqtt-ca needs --mqtt"),
        ("--tak http://127.0.0.1 --position 1,2", "udp://HOST"),
        ("--home-assistant", "--home-assistant needs --mqtt"),
        ("--on-event no-such-program", "no program 'no-such-program'"),
        ("--mqtt=", "mqtts://HOST"),
        ("--annotations seen", "leaves no samples"),
    ],
)
def test_options_are_checked_before_the_radio_and_the_site(tmp_path, monkeypatch, options, advice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("GR_CONF_LOG_LOG_FILE", "stderr")
    monkeypatch.setattr("gnuradio.dronewatch.radios.Radio.open", lambda _: pytest.fail("opened"))
    line = ["watch", "uhd:", "--freq=2.44e9", "--site=site", *options.split()]
    with pytest.raises(DronewatchError, match=advice):
        app(line, standalone_mode=False)
    assert not list(tmp_path.iterdir())


class Remembering(Output):
    name, sent = "a list", deque()

    def __init__(self, word, optional):
        self._words = word, optional

    def send(self, batch):
        self.sent += [(*self._words, json.loads(line)["event"]) for line in batch]


def test_a_row_of_the_table_is_all_that_an_output_needs(short_recording, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setenv("GR_CONF_LOG_LOG_FILE", "stderr")
    monkeypatch.setattr("dronewatch.outputs.base.Remembering", Remembering, raising=False)
    row = [Setting("remember", "WORD", "Help."), Setting("remember_too", "WORD", "Help.")]
    monkeypatch.setitem(OUTPUTS, "dronewatch.outputs.base:Remembering", row)
    monkeypatch.delattr(watch, "__signature__")
    (alone := typer.Typer()).command()(with_output_options(watch))
    assert alone([str(short_recording), "--remember", "me"], standalone_mode=False) == 0
    assert list(Remembering.sent) == [("me", "", "appeared"), ("me", "", "gone")]
