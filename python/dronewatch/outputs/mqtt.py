"""Publish records to an MQTT broker."""

import logging
import math
import time
from typing import Any

from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.client_id import claim_client_id
from dronewatch.outputs.home_assistant import HomeAssistant
from dronewatch.outputs.mqtt_login import Login, Message, run_until, topic_level
from dronewatch.outputs.text import json_line

log = logging.getLogger(__name__)

STATE_KEYS = "state", "sensor", "time", "source", "live"
HEARTBEAT = 5.0  # seconds
# A broker hangs up on a message that is over its limit, and does not say why.
MOST_HANG_UPS = 3


class Broker(Output):
    """paho runs in the outbox's thread. Its own would queue without bound."""

    def __init__(
        self,
        url: str,
        password_file: str = "",
        ca_file: str = "",
        cert_file: str = "",
        client_id: str = "",
        home_assistant: bool = False,
    ) -> None:
        self._login = Login(url, password_file, ca_file, cert_file)
        self.name, self._topic = self._login.name, self._login.topic
        if not client_id.isprintable():
            raise DronewatchError(f"The client id {client_id!r} is not plain text. Give another.")
        self._id = client_id or claim_client_id(f"{self.name}/{self._topic}", self)
        # Two levels deeper than the events, so that no filter for those with + takes them in.
        self._own = self._login.topic_of(self._id)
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
        level = topic_level(message.get("label") or "unknown")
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
        run_until(self._client, lambda: all(not one.rc and one.is_published() for one in sent))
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
        self._client = self._login.connect(self._id, self._availability("offline"))
        try:
            # Every time, because a broker that has restarted may have lost what it retained.
            self._publish([*self._state, self._availability("online")])
        except ConnectionError:
            raise ConnectionError(
                f"it hung up on a retained message under {self._own}/, which it must allow"
            ) from None
