"""A connection to the broker that comes back by itself.

Nothing relies on the broker to keep a message: senders repeat one until its receiver has answered.
"""

import logging
import secrets
import time
from typing import Any, NamedTuple

from dronewatch.outputs.mqtt_login import Login
from dronewatch.outputs.outbox import Refused

log = logging.getLogger(__name__)

PATIENCE, RETRY = 3.0, 0.5  # seconds
AT_ONCE = 200  # messages


class Received(NamedTuple):
    topic: str
    payload: bytes
    is_retained: bool


class Connection:
    """For one thread."""

    def __init__(self, login: Login) -> None:
        self._login = login
        self._client: Any = None
        self._received: list[Received] = []
        self._retry_at, self._trouble, self._tried = 0.0, "", False
        self.unconfirmed = 0  # subscriptions

    @property
    def is_open(self) -> bool:
        return self._client is not None

    def open(self) -> bool:
        """Whether it has just connected, and so has no subscription. The first login must work."""
        if self.is_open or time.monotonic() < self._retry_at:
            return False
        is_first, self._tried = not self._tried, True
        try:
            # An id that nobody can guess, because a client that takes it throws this one off.
            self._client = self._login.connect(f"dw{secrets.token_hex(10)}", seconds=PATIENCE)
        except (Refused, OSError) as error:
            if is_first and isinstance(error, Refused):
                raise
            self._lose(error)
            return False
        self._client.on_message, self._client.on_subscribe = self._on_message, self._on_subscribe
        if self._trouble:
            log.info("Connected to %s.", self._login.name)
        self._trouble, self.unconfirmed = "", 0
        return True

    def close(self) -> None:
        if self._client:
            self._client.disconnect()
        self._client = None

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        if self._client:
            self._client.publish(topic, payload, retain=retain)

    def subscribe(self, topics: list[str]) -> None:
        if self._client and topics:
            self._client.subscribe([(topic, 0) for topic in topics])
            self.unconfirmed += 1

    def unsubscribe(self, topic: str) -> None:
        if self._client:
            self._client.unsubscribe(topic)

    def receive(self, seconds: float) -> list[Received]:
        """What has come, after waiting so long at most for the first."""
        if not self._client:
            time.sleep(seconds)
        count = -1
        while self._client and count < (count := len(self._received)) < AT_ONCE:
            if self._client.loop(0 if count else seconds):
                self._lose(ConnectionError("the connection was lost"))
        received, self._received = self._received, []
        return received

    def _lose(self, error: Exception) -> None:
        self.close()
        self._retry_at, trouble = time.monotonic() + RETRY, str(error)
        if isinstance(error, OSError):
            trouble = f"Cannot reach {self._login.name}: {error.strerror or error}."
        if trouble != self._trouble:
            log.warning("%s Trying again.", trouble)
        self._trouble = trouble

    def _on_message(self, _client: Any, _data: Any, message: Any) -> None:
        self._received.append(Received(message.topic, message.payload, message.retain))

    def _on_subscribe(self, *_: Any) -> None:
        self.unconfirmed -= 1
