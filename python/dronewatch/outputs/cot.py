"""Events and the sensor's state as Cursor-on-Target, the XML that TAK reads."""

import math
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from xml.etree.ElementTree import Element, SubElement, tostring

from dronewatch.core.names import short_id
from dronewatch.core.records import STOPPED, Event, Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.text import link_name

# A sensor's detection at configured coordinates. An aircraft's type would claim to locate it.
TYPE, HOW = "b-d", "m-c"
SENSOR_TYPE = "a-f-G-E-S"  # friendly, on the ground, equipment, sensor
UNNAMED = "dronewatch"
NOT_KNOWN = 9999999.0
STALE_AFTER = timedelta(seconds=60)
DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


@dataclass(frozen=True)
class Position:
    latitude: float
    longitude: float
    height: float = NOT_KNOWN

    @classmethod
    def parse(cls, text: str) -> "Position":
        try:
            position = cls(*map(float, text.split(",")))
            on_earth = abs(position.latitude) <= 90 and abs(position.longitude) <= 180
            # 0,0 is open sea, and what an unset GPS reports.
            is_set = position.latitude or position.longitude
            if on_earth and is_set and math.isfinite(position.height):
                return position
        except (TypeError, ValueError):
            pass
        raise DronewatchError(
            f"TAK needs the sensor's real position, and {text!r} is none. Give LAT,LON in decimal"
            " degrees, or LAT,LON,HEIGHT with metres above the WGS-84 ellipsoid."
        )


class Markers:
    """One marker for each event, at the sensor, and one for the sensor itself."""

    def __init__(self, sensor: Position) -> None:
        self._sensor = sensor

    def xml(self, event: Event) -> bytes:
        label, sensor = link_name(event.label, event.friendly), event.sensor or UNNAMED
        remarks = (
            f"Radio link {label} {event.event}: {event.freq_low_hz / 1e6:.3f} to"
            f" {event.freq_high_hz / 1e6:.3f} MHz, SNR {event.snr_db:.0f} dB, {_air(event.live)}."
            f" The point is the position of the sensor {sensor}, not the transmitter's."
        )
        callsign = f"{label} {short_id(event.id)}"
        return self._marker(event.id, TYPE, callsign, remarks, event.event == "gone")

    def sensor_xml(self, status: Json) -> bytes:
        state = str(status["state"]).replace("_", " ")
        remarks = f"The drone sensor's state: {state}, {_air(bool(status.get('live')))}."
        name = status.get("sensor") or UNNAMED
        # The same after a restart, so that a crash leaves no second marker.
        id = uuid.uuid5(uuid.NAMESPACE_URL, ascii([name, status.get("source"), self._sensor]))
        return self._marker(
            f"sensor-{id}", SENSOR_TYPE, f"{name}: {state}", remarks, state == STOPPED
        )

    def _marker(self, id: int | str, type: str, callsign: str, remarks: str, over: bool) -> bytes:
        # Not the event's time: a recording's may be long past, or count from its start.
        now = datetime.now(timezone.utc)
        marker = Element(
            "event",
            version="2.0",
            uid=f"dronewatch-{id}",
            type=type,
            how=HOW,
            time=_stamp(now),
            start=_stamp(now),
            stale=_stamp(now if over else now + STALE_AFTER),
        )
        SubElement(
            marker,
            "point",
            lat=f"{self._sensor.latitude:.7f}",
            lon=f"{self._sensor.longitude:.7f}",
            hae=f"{self._sensor.height:.1f}",
            ce=str(NOT_KNOWN),
            le=str(NOT_KNOWN),
        )
        detail = SubElement(marker, "detail")
        SubElement(detail, "contact", callsign=_printable(callsign))
        SubElement(detail, "remarks").text = _printable(remarks)
        return DECLARATION + tostring(marker, encoding="unicode").encode()


def _air(live: bool) -> str:
    return "live" if live else "from a recording or a pipe"


def _stamp(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _printable(text: str) -> str:
    """XML has no escape for most control characters."""
    return "".join(one if one.isprintable() else "\N{REPLACEMENT CHARACTER}" for one in text)
