import json
import re
import signal
import socket
import sys
import threading
from urllib.parse import unquote

import jinja2
import pmt
import pytest
from gnuradio import dronewatch
from gnuradio.dronewatch._sinks import OutboxSink

from dronewatch.errors import DronewatchError
from dronewatch.outputs import mqtt
from dronewatch.outputs.outbox import Refused


def login(broker, topic=""):
    return f"mqtt://me@127.0.0.1:{broker.port}/{topic}", str(broker.password_file)


def plain_sink(broker, topic=""):
    return dronewatch.mqtt_sink(*login(broker, topic))


def ids(messages):
    return [json.loads(payload)["id"] for _, payload in messages]


def test_every_kind_of_message_arrives_over_tls(
    broker, certificates, feed, event, status, monkeypatch
):
    monkeypatch.setenv("DRONEWATCH_MQTT_PASSWORD", broker.password)
    url = f"mqtts://me@127.0.0.1:{broker.mutual_port}/site/roof"
    graph = feed(dronewatch.mqtt_sink(url, "", certificates.ca, certificates.client))
    frame = {"live": False, "detections": [{"label": None, "boxes": [[1, 2, 3, 4]]}]}
    graph.send(*(records := [event(), status(), frame]))
    got = [(topic, json.loads(payload)) for topic, payload in broker.collect(3)]
    assert got == [("site/roof", one) for one in records]


def test_any_class_name_is_one_level_of_the_topic(broker, feed, event):
    labels = ["a/b+#", "$SYS 100%", "Ünï \x01\uffff", "{label}", None]
    feed(plain_sink(broker, "{label}/seen")).send(*(event(label=one) for one in labels))
    levels = [topic.split("/") for topic, _ in broker.collect(len(labels))]
    assert [unquote(first) for first, _ in levels] == [*labels[:-1], "unknown"]


def test_it_outlasts_a_late_broker_and_a_restart(broker, feed, event, eventually, caplog):
    broker.stop()
    graph = feed(sink := plain_sink(broker))
    for id in 1, 2:
        graph.send(event(id))
        eventually(lambda: "Connection refused" in caplog.text)
        broker.start()
        # At least once: the first may come again, if the restart beat its acknowledgement.
        eventually(lambda id=id: id in ids(broker.collect(1)))
        caplog.clear()
        broker.stop()
    assert sink.error is None


def test_a_frozen_broker_holds_nothing_up(broker, feed, event, eventually, caplog, monkeypatch):
    monkeypatch.setattr("dronewatch.outputs.mqtt_login.TIMEOUT", 0.2)
    graph = feed(sink := plain_sink(broker))
    graph.send(event(0))
    broker.collect(1)
    broker.process.send_signal(signal.SIGSTOP)
    graph.send(*map(event, range(1, 1101)))
    eventually(lambda: sink.empty_p(pmt.intern("in")) and "does not answer" in caplog.text)
    assert sink.outbox.dropped
    broker.process.send_signal(signal.SIGCONT)
    eventually(lambda: 1100 in ids(broker.collect(1)))


def test_the_sensors_own_topics_are_retained_and_apart(broker, feed, event, status):
    graph = feed(OutboxSink(mqtt.Broker(*login(broker, "roof/{label}"), client_id="a/b")))
    graph.send(status(), status("jammed"), event())
    (appeared,) = broker.collect(1)
    told = broker.retained()
    assert told.pop("roof/sensor/a%2Fb/availability") == b"online"
    assert json.loads(told.pop("roof/sensor/a%2Fb/state")).items() < status("jammed").items()
    assert (appeared[0], told) == ("roof/elrs", {})

    graph.end()
    assert "gone" in [json.loads(payload)["event"] for _, payload in broker.collect(1)]
    told = broker.retained()
    assert told["roof/sensor/a%2Fb/availability"] == b"offline"
    assert json.loads(told["roof/sensor/a%2Fb/state"])["state"] == "stopped"


def test_the_heartbeat_has_the_latest_status_and_waits_for_a_new_one(broker, status, monkeypatch):
    output = mqtt.Broker(*login(broker))
    for state, every in ("listening", 60), ("clipping", 60), ("jammed", 0):
        monkeypatch.setattr(mqtt, "HEARTBEAT", every)
        output.note_status(status(state))
        output.send([])
        output.send([])
    output.close()
    assert broker.heartbeats(2) == [status(), status("jammed")]


def test_home_assistant_finds_the_sensor_and_reads_its_topics(
    broker, feed, event, status, eventually
):
    def entities():
        told = broker.retained()
        configs = [json.loads(told[one]) for one in told if one.startswith("homeassistant/")]
        return {
            one["name"]: jinja2.Template(one["value_template"]).render(
                value_json=json.loads(told[one["state_topic"]])
            )
            for one in configs
            if one["state_topic"] in told
            and told[one["availability_topic"]] == b"online"
            and one["device"]["name"] == "mast"
        }

    graph = feed(dronewatch.mqtt_sink(*login(broker), client_id="a/b", home_assistant=True))
    graph.send(status(), event(1, label="{{ 7*7 }}") | {"friendly": True})
    quiet = {"Drone": "OFF", "Links": "{{ 7*7 }} (friendly)", "State": "listening", "Fault": "OFF"}
    eventually(lambda: entities() == quiet)
    graph.send(status("jammed"), event(1, "gone"), event(2, label=None))
    alarm = {"Drone": "ON", "Links": "unknown", "State": "jammed", "Fault": "ON"}
    eventually(lambda: entities() == alarm)
    configs = [one for one in broker.retained() if one.startswith("homeassistant/")]
    assert all(re.fullmatch(r"homeassistant(/[\w-]+){3}/config", one) for one in configs)


def test_a_lost_sensor_is_offline_until_it_is_back(broker, status, eventually):
    output = mqtt.Broker(*login(broker), client_id="roof")
    output.send([state := output.encode_state(status())])
    output._client.publish(state.topic, "", retain=True)  # as a broker's restart can lose it
    output._client.socket().shutdown(socket.SHUT_RDWR)
    eventually(lambda: broker.retained() == {"dronewatch/roof/availability": b"offline"})
    output.close()
    output.send([])
    assert broker.retained() == {
        "dronewatch/roof/availability": b"online",
        "dronewatch/roof/state": state.payload.encode(),
    }
    output.close()


def test_each_sink_has_an_id_of_its_own_and_the_same_after_a_restart(broker):
    def run():
        outputs = [mqtt.Broker(*login(broker)) for _ in range(2)]
        for one in outputs * 2:  # the first would have been thrown off by the second
            one.send([])
        for one in outputs:
            one.close()
        return set(broker.retained())

    topics = run()
    assert len(topics) == 2 and run() == topics
    assert all(len(name := one.split("/")[1]) <= 23 and name.isalnum() for one in topics)


def test_a_refused_id_is_named():
    def refuse():
        with server.accept()[0] as client:
            client.recv(1000)
            client.sendall(bytes([0x20, 2, 0, 2]))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse, daemon=True).start()
        with pytest.raises(Refused, match="--mqtt-client-id"):
            mqtt.Broker(f"mqtt://127.0.0.1:{server.getsockname()[1]}").send([])


def test_a_message_over_the_brokers_limit_holds_up_no_other(broker, feed, event, caplog):
    feed(plain_sink(broker)).send(event(1, label="x" * 6000), event(2))
    assert ids(broker.collect(1)) == [2]
    assert "keeps hanging up" in caplog.text


def test_a_wrong_password_is_reported_and_not_shown(broker, feed, eventually, caplog):
    broker.password_file.write_text("mistaken")
    feed(sink := plain_sink(broker))
    eventually(lambda: sink.error)
    assert "refused the login" in str(sink.error)
    assert "mistaken" not in caplog.text


def test_bad_certificates_are_reported(broker, certificates, feed, eventually, caplog):
    cases = ("127.0.0.1", ""), ("127.0.0.1", certificates.other_ca), ("localhost", certificates.ca)
    for host, authority in cases:
        sink = dronewatch.mqtt_sink(f"mqtts://{host}:{broker.tls_port}", ca_file=authority)
        graph = feed(sink)
        eventually(lambda sink=sink: "is not trusted" in str(sink.error))
        graph.interrupt()
    feed(dronewatch.mqtt_sink(f"mqtts://127.0.0.1:{broker.mutual_port}", "", certificates.ca))
    eventually(lambda: "client certificate" in caplog.text)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["127.0.0.1"], "mqtts://HOST"),
        (["mqtt://"], "mqtts://HOST"),
        (["mqtt://me:hush@127.0.0.1:port"], "mqtts://HOST"),
        (["mqtt://me:hush@127.0.0.1"], "password file"),
        (["mqtt://127.0.0.1/a/#"], "without + or #"),
        (["mqtt://127.0.0.1", __file__], "needs a user"),
        (["mqtt://me@127.0.0.1", "missing"], "Cannot read the password file"),
        (["mqtt://127.0.0.1", "", __file__], "Use mqtts://"),
        (["mqtts://127.0.0.1", "", __file__], "Cannot load the CA file"),
        (["mqtts://127.0.0.1", "", "", __file__], "unencrypted key"),
        (["mqtt://127.0.0.1", "", "", "", "a\0"], "not plain text"),
    ],
)
def test_bad_settings_are_refused_at_once(arguments, advice):
    with pytest.raises(DronewatchError) as refusal:
        dronewatch.mqtt_sink(*arguments)
    assert advice in str(refusal.value)
    assert "hush" not in str(refusal.value)


def test_without_paho_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "paho.mqtt", None)
    with pytest.raises(DronewatchError, match="pip install"):
        dronewatch.mqtt_sink("mqtt://127.0.0.1")
