"""Publish records to an MQTT broker."""

import logging
import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.client_id import claim_client_id
from dronewatch.outputs.endpoint import TIMEOUT, Endpoint
from dronewatch.outputs.home_assistant import HomeAssistant
from dronewatch.outputs.outbox import Refused
from dronewatch.outputs.text import json_line

log = logging.getLogger(__name__)

PORTS = {"mqtt": 1883, "mqtts": 8883}
PASSWORD_VARIABLE = "DRONEWATCH_MQTT_PASSWORD"
DEFAULT_TOPIC = "dronewatch"
AT_LEAST_ONCE = 1
KEEP_ALIVE = 30
STATE_KEYS = "state", "sensor", "time", "source", "live"
HEARTBEAT = 5.0  # seconds
# A broker hangs up on a message that is over its limit, and does not say why.
MOST_HANG_UPS = 3


class Message(NamedTuple):
    topic: str
    payload: str
    qos: int = AT_LEAST_ONCE
    retain: bool = False


class Broker(Output):
    """paho runs in the outbox's thread. Its own would queue without bound, and hide TLS errors."""

    def __init__(
        self,
        url: str,
        password_file: str = "",
        ca_file: str = "",
        cert_file: str = "",
        client_id: str = "",
        home_assistant: bool = False,
    ) -> None:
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
        if not client_id.isprintable():
            raise DronewatchError(f"The client id {client_id!r} is not plain text. Give another.")
        self._password = _read_password(password_file)
        self._id = client_id or claim_client_id(f"{self.name}/{self._topic}", self)
        # Two levels deeper than the events, so that no filter for those with + takes them in.
        self._own = f"{self._topic.replace('{label}', 'sensor')}/{_topic_level(self._id)}"
        self._client: Any = None
        self._state: list[Message] = []  # the last that was published
        self._hang_ups = 0
        self._status: Json = {}  # the latest
        self._beat_of, self._beat_at = self._status, -math.inf
        self._assistant = HomeAssistant(self._own) if home_assistant else None
        self._retained: dict[str, str] = {}  # for Home Assistant, on this connection

    def encode(self, message: Json) -> Message:
        if self._assistant:
            self._assistant.follow(message)
        level = _topic_level(message.get("label") or "unknown")
        return Message(self._topic.replace("{label}", level), json_line(message))

    def encode_state(self, status: Json) -> Message:
        payload = json_line({key: status.get(key) for key in STATE_KEYS})
        return Message(f"{self._own}/state", payload, retain=True)

    def note_status(self, status: Json) -> None:
        self._status = status
        if self._assistant:
            self._assistant.follow(status)

    def send(self, batch: list[Message]) -> None:
        if self._client is None:
            self._connect()
            # One by one, in case one of them is what ended the last connection.
            while batch:
                self._publish_or_drop(batch[0])
                del batch[0]
        self._publish(batch)
        self._beat()
        self._tell_assistant()

    def close(self) -> None:
        if self._client is not None:
            # A broker sends the will only if the goodbye does not arrive.
            self._client.publish(*self._availability("offline"))
            self._client.disconnect()
        self._client, self._retained = None, {}

    def _beat(self) -> None:
        """Made now and never queued, so that a broker's absence piles up nothing but events."""
        status, now = self._status, time.monotonic()
        if status is not self._beat_of and now - self._beat_at >= HEARTBEAT:
            self._beat_of, self._beat_at = status, now
            self._publish([Message(f"{self._own}/heartbeat", json_line(status))])

    def _tell_assistant(self) -> None:
        wanted = self._assistant.retained() if self._assistant else {}
        news = (one for one in wanted.items() if one not in self._retained.items())
        self._publish([Message(*one, retain=True) for one in news])
        self._retained = wanted

    def _availability(self, word: str) -> Message:
        return Message(f"{self._own}/availability", word, retain=True)

    def _publish(self, messages: list[Message]) -> None:
        sent = [self._client.publish(*one) for one in messages]
        # paho raises an error of its own if asked about a message that it could not write.
        self._run_until(lambda: all(not one.rc and one.is_published() for one in sent))
        states = [one for one in messages if one.topic == f"{self._own}/state"]
        self._state = states[-1:] or self._state

    def _publish_or_drop(self, message: Message) -> None:
        if self._hang_ups < MOST_HANG_UPS:
            try:
                self._publish([message])
            except ConnectionError:
                self._hang_ups += 1
                raise
        else:
            log.warning(
                "Dropping a message of %d bytes to %s, on which %s keeps hanging up. Check its"
                " size limit and its access list.",
                *(len(message.payload), message.topic, self.name),
            )
        self._hang_ups = 0

    def _connect(self) -> None:
        endpoint, answers = self._endpoint, []
        self._client = client = self._paho.Client(
            self._paho.CallbackAPIVersion.VERSION2, self._id, reconnect_on_failure=False
        )
        client.on_connect = lambda _client, _data, _flags, answer, _more: answers.append(answer)
        client.connect_timeout = TIMEOUT
        client.max_inflight_messages = 0  # no limit, or a full batch would hold back "offline"
        client.will_set(*self._availability("offline"))
        if endpoint.user:
            client.username_pw_set(endpoint.user, self._password)
        if endpoint.tls:
            client.tls_set_context(endpoint.tls)
        with endpoint.telling_refusals("Use the host name that it was made for."):
            client.connect(endpoint.host, endpoint.port, KEEP_ALIVE)
        try:
            self._run_until(client.is_connected)
        except ConnectionError:
            raise self._refusal(answers) from None
        try:
            # Every time, because a broker that has restarted may have lost what it retained.
            self._publish([*self._state, self._availability("online")])
        except ConnectionError:
            raise ConnectionError(
                f"it hung up on a retained message under {self._own}/, which it must allow"
            ) from None

    def _refusal(self, answers: list[Any]) -> Exception:
        if not answers:
            return ConnectionError(
                "it hung up before the login, as it does if it wants mqtts:// or a client"
                " certificate"
            )
        if answers[0] in ("Success", "Server unavailable"):
            return ConnectionError("it is not ready")
        if answers[0] == "Client identifier not valid":
            return Refused(
                f"{self.name} refused the client id {self._id}. Give one that it accepts, as"
                " --mqtt-client-id or the block's client_id."
            )
        return Refused(
            f"{self.name} refused the login: {answers[0]}. Check the user in the URL, the password"
            f" in the password file or {PASSWORD_VARIABLE}, and that the user may publish under"
            f" {self._own}/."
        )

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
