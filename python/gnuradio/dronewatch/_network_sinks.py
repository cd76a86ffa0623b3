from gnuradio.dronewatch._outbox_sink import OutboxSink

from dronewatch.outputs.cot import Markers, Position
from dronewatch.outputs.mqtt import Broker
from dronewatch.outputs.tak import tak_receiver
from dronewatch.recognition.pipeline import Record


class mqtt_sink(OutboxSink):
    """Publishes each message as JSON to a URL such as mqtts://user@host/topic."""

    def __init__(
        self, url: str, password_file: str = "", ca_file: str = "", cert_file: str = ""
    ) -> None:
        super().__init__(broker := Broker(url, password_file, ca_file, cert_file))
        self._broker = broker

    def encode(self, record: Record) -> tuple[str, str]:
        return self._broker.message(record)


class tak_sink(OutboxSink):
    """Sends each event as Cursor-on-Target, at the sensor's position: "LAT,LON[,HEIGHT]"."""

    def __init__(self, url: str, position: str, ca_file: str = "", cert_file: str = "") -> None:
        super().__init__(tak_receiver(url, ca_file, cert_file), "`events`")
        self._markers = Markers(Position.parse(position))

    def encode(self, record: Record) -> bytes:
        return self._markers.xml(record)
