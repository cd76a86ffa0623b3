"""Sinks that hand messages to an output."""

from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.outputs.base import Output
from dronewatch.outputs.line_file import LineFile
from dronewatch.outputs.mqtt import Broker
from dronewatch.outputs.outbox import Outbox
from dronewatch.outputs.tak import open_tak

# Seconds for the last messages. A command that is interrupted waits one second for its blocks.
FLUSH_AT_END, FLUSH_AT_STOP = 3.0, 0.5


class OutboxSink(MessageBlock):
    """Hands each message to an output in another thread."""

    def __init__(
        self, output: Output, expected: str = "`events`, `detections` or `status`"
    ) -> None:
        super().__init__("in", expected)
        self._output, self.outbox = output, Outbox(output, self.fail)

    def send(self, item: Any, live: bool) -> None:
        self.outbox.put(item, patient=not live)

    def receive(self, message: Any) -> None:
        with self.reading(message):
            item = self._output.encode(record := record_from_pmt(message))
        self.send(item, bool(record.get("live")))

    def start(self) -> bool:
        self.outbox.open()
        return super().start()

    def finish(self) -> None:
        self.outbox.close(FLUSH_AT_END)

    def stop(self) -> bool:
        self.outbox.close(FLUSH_AT_STOP)
        return True


class json_sink(OutboxSink):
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


class mqtt_sink(OutboxSink):
    """Publishes each message as JSON to a URL such as mqtts://user@host/topic."""

    def __init__(
        self, url: str, password_file: str = "", ca_file: str = "", cert_file: str = ""
    ) -> None:
        super().__init__(Broker(url, password_file, ca_file, cert_file))


class tak_sink(OutboxSink):
    """Sends each event as Cursor-on-Target, at the sensor's position: "LAT,LON[,HEIGHT]"."""

    def __init__(self, url: str, position: str, ca_file: str = "", cert_file: str = "") -> None:
        super().__init__(open_tak(url, position, ca_file, cert_file), "`events`")
