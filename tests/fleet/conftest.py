"""A real broker with the example's configuration, and a hub and sensors in this process."""

import getpass
import os
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack

import pytest
from small_model import shrunk
from waiting import wait_until

from dronewatch.core.paths import EXAMPLES
from dronewatch.fleet import connection
from dronewatch.fleet.connection import Connection
from dronewatch.fleet.hub import Hub
from dronewatch.fleet.member import Member
from dronewatch.history.pruning import Caps
from dronewatch.outputs.mqtt_login import PASSWORD_VARIABLE, Login
from dronewatch.site import Site

PASSWORD = "s3cret"


class Broker:
    def __init__(self, program, folder, certificates, port):
        self._line, self._port, self.ca = [program, "-c", folder / "conf"], port, certificates.ca
        text = (EXAMPLES / "hub" / "mosquitto.conf").read_text()
        text = text.replace("/etc/mosquitto/dronewatch", str(folder))
        text = text.replace("listener 8883", f"listener {port} 127.0.0.1")
        (folder / "conf").write_text(f"user {getpass.getuser()}\n{text}")
        shutil.copy(EXAMPLES / "hub" / "access", folder)
        for name in "broker.pem", "broker.key":
            shutil.copy(certificates.server, folder / name)
        users = "".join(f"{name}:{PASSWORD}\n" for name in ("hub", "roof", "mast"))
        (folder / "passwords").write_text(users)
        subprocess.run(["mosquitto_passwd", "-U", folder / "passwords"], check=True)
        self.start()

    def url(self, user):
        return f"mqtts://{user}@127.0.0.1:{self._port}"

    def login(self, user):
        return Login(self.url(user), ca_file=self.ca)

    def client(self, user, *topics):
        (client := Connection(self.login(user))).open()
        client.subscribe([*topics])
        return client

    def start(self):
        self._process = subprocess.Popen(self._line, stderr=subprocess.DEVNULL)
        wait_until(self._is_listening)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        assert self._process.poll() is None, "mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@pytest.fixture
def broker(tmp_path_factory, certificates, reserve_port, monkeypatch):
    if not (program := shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("Mosquitto is not installed. `make test` fetches it where there is apt.")
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    monkeypatch.setattr(connection, "RETRY", 0.05)
    running = Broker(program, tmp_path_factory.mktemp("broker"), certificates, reserve_port())
    yield running
    running.kill()


@pytest.fixture(scope="session")
def small(starter):
    return shrunk(starter)


class Fleet:
    def __init__(self, broker, folder, model, stack):
        self._broker, self._folder, self._model, self._stack = broker, folder, model, stack
        self.site, self.failures = Site.open_or_start(folder / "hub", model), []

    def start_hub(self):
        """It pools, and learns nothing. Returns what stops it."""
        hub = Hub(Site(self.site.folder), self._broker.login("hub"), Caps(1, 10), 10**6, 0)
        thread = threading.Thread(target=hub.run, args=[stopping := threading.Event()])
        thread.start()

        def stop():
            assert thread.is_alive() or stopping.is_set()
            stopping.set()
            thread.join()

        self._stack.callback(stop)
        listener = self._broker.client("roof", "dronewatch/hub/model")
        wait_until(lambda: listener.receive(0.05))
        listener.close()
        return stop

    def join(self, name, login=None):
        model = None if (self._folder / name).exists() else self._model
        member = Member(self._folder / name, model, name, self._broker.login(login or name))
        member.start(self.failures.append)
        self._stack.callback(member.stop)
        return member


@pytest.fixture
def fleet(broker, tmp_path, small):
    with ExitStack() as stack:
        yield (made := Fleet(broker, tmp_path, small, stack))
    assert not made.failures
