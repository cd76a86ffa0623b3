from gnuradio.dronewatch._outbox_sink import OutboxSink

from dronewatch.outputs.mqtt import Broker
from dronewatch.outputs.tak import open_tak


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
