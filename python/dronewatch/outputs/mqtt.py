"""Publish records to an MQTT broker."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.endpoint import TIMEOUT, Endpoint
from dronewatch.outputs.outbox import Refused
from dronewatch.outputs.text import json_line

PORTS = {"mqtt": 1883, "mqtts": 8883}
PASSWORD_VARIABLE = "DRONEWATCH_MQTT_PASSWORD"
DEFAULT_TOPIC = "dronewatch"
AT_LEAST_ONCE = 1
KEEP_ALIVE = 30


class Broker(Output):
    """paho runs in the outbox's thread. Its own would queue without bound, and hide TLS errors."""

    def __init__(self, url: str, password_file: str, ca_file: str, cert_file: str) -> None:
        self._paho = _import_paho()
        self._endpoint = Endpoint.parse(url, PORTS, ca_file, cert_file)
        self.name = self._endpoint.name
        self._topic = self._endpoint.path or DEFAULT_TOPIC
        if set(self._topic) & set("+#") or not self._topic.isprintable():
            raise DronewatchError(
                f"Cannot publish to {self._topic!r}. Give a topic of plain text, without + or #."
            )
        if password_file and not self._endpoint.user:
            raise DronewatchError("A password needs a user. Write mqtts://USER@HOST/TOPIC.")
        self._password = _read_password(password_file)
        self._client: Any = None

    def encode(self, message: Json) -> tuple[str, str]:
        """The topic and the payload."""
        level = _topic_level(message.get("label") or "unknown")
        return self._topic.replace("{label}", level), json_line(message)

    def send(self, batch: list[tuple[str, str]]) -> None:
        if self._client is None:
            self._connect()
        sent = [self._client.publish(*one, qos=AT_LEAST_ONCE) for one in batch]
        # paho raises an error of its own if asked about a message that it could not write.
        self._run_until(lambda: all(not one.rc and one.is_published() for one in sent))

    def close(self) -> None:
        if self._client is not None:
            self._client.disconnect()
        self._client = None

    def _connect(self) -> None:
        endpoint, answers = self._endpoint, []
        self._client = client = self._paho.Client(
            self._paho.CallbackAPIVersion.VERSION2, reconnect_on_failure=False
        )
        client.on_connect = lambda _client, _data, _flags, answer, _more: answers.append(answer)
        client.connect_timeout = TIMEOUT
        if endpoint.user:
            client.username_pw_set(endpoint.user, self._password)
        if endpoint.tls:
            client.tls_set_context(endpoint.tls)
        with endpoint.telling_refusals():
            client.connect(endpoint.host, endpoint.port, KEEP_ALIVE)
        try:
            self._run_until(client.is_connected)
        except ConnectionError:
            if not answers:
                raise ConnectionError(
                    "it hung up before the login, as it does if it wants mqtts:// or a client"
                    " certificate"
                ) from None
            if answers[0] == "Server unavailable":
                raise
            raise Refused(
                f"{self.name} refused the login: {answers[0]}. Check the user in the URL, and the"
                f" password in the password file or {PASSWORD_VARIABLE}."
            ) from None

    def _run_until(self, done: Callable[[], bool]) -> None:
        deadline, pause = time.monotonic() + TIMEOUT, 0.0
        while self._client.loop(pause) == self._paho.MQTT_ERR_SUCCESS:
            if done():
                return
            if time.monotonic() > deadline:
                raise TimeoutError("it does not answer")
            pause = 0.1
        raise ConnectionError("the connection was lost")


def _import_paho() -> Any:
    try:
        from paho.mqtt import client, enums  # noqa: F401  (version 1 has no `enums`)
    except ImportError as error:
        raise DronewatchError(
            "MQTT needs paho-mqtt 2, the extra `mqtt`. Run: pip install 'paho-mqtt>=2.1'"
        ) from error
    return client


def _read_password(file: str) -> bytes | None:
    if not file:
        return os.environb.get(PASSWORD_VARIABLE.encode())
    try:
        return Path(file).read_bytes().rstrip(b"\r\n")
    except OSError as error:
        raise DronewatchError(
            f"Cannot read the password file {file}: {error.strerror}. Check its path and owner."
        ) from error


def _topic_level(text: str) -> str:
    """Percent-encodes what would be a wildcard, another level or a broker's own topic."""
    return "".join(
        quote(one, safe="") if one in "/+#$%" or not one.isprintable() else one for one in text
    )
