"""Sinks that hand messages to an output."""

from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.core.records import Json
from dronewatch.outputs.base import Output
from dronewatch.outputs.line_file import LineFile
from dronewatch.outputs.mqtt import Broker
from dronewatch.outputs.multicast import TTL
from dronewatch.outputs.outbox import Outbox
from dronewatch.outputs.standing import Standing, is_status
from dronewatch.outputs.tak import open_tak

# Seconds for the last messages. A command that is interrupted waits one second for its blocks.
FLUSH_AT_STOP = 0.5


class OutboxSink(MessageBlock):
    """Hands events and changes of state to an output in another thread.

    It ends what it has announced, since a sender's last word can come too late or never.
    """

    def __init__(self, output: Output, expected: str = "`events` or `status`") -> None:
        super().__init__("in", expected)
        self._output, self.outbox = output, Outbox(output, self.fail)
        self._standing = Standing()
        self.awaited: str | None = None  # the output's name, while it gets its last messages

    def encode(self, record: Json) -> list[Any]:
        return [] if is_status(record) else [self._output.encode(record)]

    def send(self, item: Any, live: bool) -> None:
        self.outbox.put(item, patient=not live)

    def receive(self, message: Any) -> None:
        with self.reading(message):
            items = self._items(record := record_from_pmt(message))
        for item in items:
            self.send(item, bool(record.get("live")))

    def on_start(self) -> None:
        self.outbox.open()

    def finish(self) -> None:
        self._close(self._output.patience, patient=True)

    def on_stop(self) -> None:
        self.drain()
        patient = self._output.outlasts_a_stop
        self._close(self._output.patience if patient else FLUSH_AT_STOP, patient)

    def _items(self, record: Json) -> list[Any]:
        state, news = self._standing.state, self._standing.follow(record)
        items = [] if news is None else self.encode(news)
        if is_status(record):
            self._output.note_status(record)
        if self._standing.state != state and (item := self._output.encode_state(record)):
            items.append(item)
        return items

    def _close(self, seconds: float, patient: bool) -> None:
        for record in self._standing.endings():
            with self.catching():
                for item in self._items(record):
                    self.outbox.put(item)
        self.awaited = self._output.name if self._output.outlasts_a_stop else None
        self.outbox.close(seconds, patient)
        self.awaited = None


class Relay(OutboxSink):
    """Also passes on every status, as it does any other message."""

    def __init__(self, output: Output) -> None:
        super().__init__(output, "`events`, `detections` or `status`")

    def encode(self, record: Json) -> list[Any]:
        return [self._output.encode(record)]


class json_sink(Relay):
    """Adds each message to a file as a line of JSON. With no file, it prints them.

    With `max_mb`, the file and its older half, PATH.old, stay within that size together.
    """

    def __init__(self, path: str = "", readable: bool = False, max_mb: float = 0.0) -> None:
        super().__init__(LineFile(path, readable, max_mb))

    def send(self, item: str, live: bool) -> None:
        if live:
            super().send(item, live)
        else:
            self._output.send([item])  # waiting here holds the recording back, and loses nothing


class mqtt_sink(Relay):
    """Publishes each message as JSON to a URL such as mqtts://user@host/topic."""

    def __init__(
        self,
        url: str,
        password_file: str = "",
        ca_file: str = "",
        cert_file: str = "",
        client_id: str = "",
        home_assistant: bool = False,
    ) -> None:
        super().__init__(Broker(url, password_file, ca_file, cert_file, client_id, home_assistant))


class tak_sink(OutboxSink):
    """Sends events and the state as Cursor-on-Target, at the position "LAT,LON[,HEIGHT]"."""

    def __init__(
        self,
        url: str,
        position: str,
        ca_file: str = "",
        cert_file: str = "",
        server_name: str = "",
        ttl: int = TTL,
        interface: str = "",
    ) -> None:
        settings = ca_file, cert_file, server_name, str(ttl), interface
        super().__init__(open_tak(url, position, *settings))
