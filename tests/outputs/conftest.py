import getpass
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from paho.mqtt import client as paho
from waiting import PATIENCE, wait_until

from dronewatch import simulator
from dronewatch.outputs import outbox

LOOPBACK = "127.0.0.1"
ABOUT_SENSOR = "/availability", "/state", "/heartbeat", "/links", "/config"


@pytest.fixture(autouse=True)
def quick_and_without_secrets(monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_RETRY", 0.02)
    monkeypatch.setattr(outbox, "LONGEST_RETRY", 0.05)
    monkeypatch.setattr(outbox, "IDLE", 0.05)
    monkeypatch.delenv("DRONEWATCH_MQTT_PASSWORD", raising=False)


@pytest.fixture
def full_disk():
    """Inside it, a write that takes a file past this size is cut short, and the next one fails."""

    @contextmanager
    def at(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return at


@pytest.fixture
def event():
    def make(id=1, kind="appeared", label="elrs", live=True):
        return {
            "event": kind,
            "id": id,
            "label": label,
            "source": "roof",
            "time": 1.8e9,
            "first_time": 1.8e9,
            "last_time": 1.8e9,
            "freq_low_hz": 2.41e9,
            "freq_high_hz": 2.42e9,
            "snr_db": 12.5,
            "frames": 3,
            "live": live,
        }

    return make


@pytest.fixture
def status():
    def make(state="listening"):
        return {
            "state": state,
            "time": 1.8e9,
            "sensor": "mast",
            "source": "roof",
            "live": True,
            "drops": 0,
        }

    return make


@pytest.fixture(scope="session")
def short_recording(air, tmp_path_factory):
    """Four frames of a link that the starter model knows."""
    folder = tmp_path_factory.mktemp("short")
    path = simulator.write_sigmf(air("elrs_flrc_500hz:snr=20", seed=3), folder / "air", 0.22)
    yield path
    shutil.rmtree(folder)


@pytest.fixture
def feed():
    from feeding import Feed  # needs GNU Radio, as the other fixtures do not

    with ExitStack() as running:

        def start(sink):
            running.callback((made := Feed(sink)).interrupt)
            return made

        yield start


class Mosquitto:
    """A broker that keeps what is published for `collect`, also over a restart."""

    password = "s3cret wörd"

    def __init__(self, program, folder, certificates, ports):
        self._line = [program, "-c", folder / "mosquitto.conf"]
        self.port, self.tls_port, self.mutual_port = ports
        self.password_file = folder / "password"
        self.password_file.write_text(f"{self.password}\n", encoding="utf-8")
        users = folder / "users"
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "me", self.password], check=True)
        tls = f"cafile {certificates.ca}\ncertfile {certificates.server}"
        tls += f"\nkeyfile {certificates.server}"
        self._line[-1].write_text(
            f"user {getpass.getuser()}\npassword_file {users}\nset_tcp_nodelay true\n"
            f"persistence true\npersistence_location {folder}/\nmax_queued_messages 0\n"
            "max_packet_size 5000\n"
            f"listener {self.tls_port} {LOOPBACK}\n{tls}\n"
            f"listener {self.mutual_port} {LOOPBACK}\n{tls}\nrequire_certificate true\n"
            f"listener {self.port} {LOOPBACK}\n"
        )
        self.start()
        self.collect(0)

    def start(self):
        self.process = subprocess.Popen(self._line, stderr=subprocess.DEVNULL)
        wait_until(self._is_listening)

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait()

    def collect(self, count):
        """At least so many topics and payloads, besides those about the sensor."""
        return self._read(count, "collector", lambda one: not one.topic.endswith(ABOUT_SENSOR))

    def heartbeats(self, count):
        found = self._read(count, "collector", lambda one: one.topic.endswith("/heartbeat"))
        return [json.loads(payload) for _, payload in found]

    def retained(self):
        """What a new subscriber is told."""
        return dict(self._read(0, "", lambda one: one.retain))

    def _read(self, count, session, wanted):
        messages, subscribed = [], []
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, session, clean_session=not session)
        client.on_message = lambda _, __, one: (
            wanted(one) and messages.append((one.topic, one.payload))
        )
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.username_pw_set("me", self.password)
        client.connect(LOOPBACK, self.port)
        client.subscribe("#", qos=1)
        client.subscribe("last")  # which is answered after what the first has retained
        deadline = time.monotonic() + PATIENCE
        while len(subscribed) < 2 or len(messages) < count or client.want_write():
            assert time.monotonic() < deadline, messages
            client.loop(0.05)
        client.disconnect()
        return messages

    def _is_listening(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0


@pytest.fixture
def broker(tmp_path, certificates, reserve_port):
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("Mosquitto is not installed. `make test` fetches it where there is apt.")
    running = Mosquitto(program, tmp_path, certificates, [reserve_port() for _ in range(3)])
    yield running
    running.stop()


@pytest.fixture
def udp():
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind((LOOPBACK, 0))
        listener.settimeout(PATIENCE)
        url = f"udp://{LOOPBACK}:{listener.getsockname()[1]}"
        yield SimpleNamespace(url=url, read=lambda: listener.recv(1 << 16))
