"""The options that send results elsewhere, and the sinks that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dronewatch.cli.receiving import import_blocks
from dronewatch.errors import DronewatchError

if TYPE_CHECKING:
    from dronewatch.recordings import Recording


def _option(help: str, metavar: str = "FILE") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Outputs")


Annotations = Annotated[
    str | None,
    _option("Write the bursts as SigMF, in this folder or this .sigmf-meta file.", "PATH"),
]
Mqtt = Annotated[
    str | None, _option("Publish events to mqtts://USER@HOST/TOPIC or mqtt://.", "URL")
]
PasswordFile = Annotated[
    str | None, _option("Holds the broker's password, if DRONEWATCH_MQTT_PASSWORD does not.")
]
Tak = Annotated[
    str | None,
    _option("Send events as Cursor-on-Target to udp://, tcp:// or tls://HOST:PORT.", "URL"),
]
Position = Annotated[
    str | None, _option("Where the sensor is, for --tak. A height in metres may follow.", "LAT,LON")
]
CaFile = Annotated[str | None, _option("Trust this authority instead of the system's.")]
CertFile = Annotated[str | None, _option("A client certificate and its key, in PEM form.")]


@dataclass(frozen=True)
class Outputs:
    """Each field is the option of that name."""

    annotations: str | None
    mqtt: str | None
    mqtt_password_file: str | None
    mqtt_ca: str | None
    mqtt_cert: str | None
    tak: str | None
    position: str | None
    tak_ca: str | None
    tak_cert: str | None

    def __post_init__(self) -> None:
        needs = {
            "mqtt_password_file": "mqtt",
            "mqtt_ca": "mqtt",
            "mqtt_cert": "mqtt",
            "tak": "position",
            "position": "tak",
            "tak_ca": "tak",
            "tak_cert": "tak",
        }
        for option, needed in needs.items():
            if getattr(self, option) is not None and getattr(self, needed) is None:
                raise DronewatchError(
                    f"--{option.replace('_', '-')} needs --{needed}. Give both or neither."
                )

    def sinks(self, recordings: Sequence["Recording"]) -> list[tuple[str, Any]]:
        """Each with the port that it hears. None connects before its flowgraph starts."""
        from dronewatch.outputs.annotations import NOTHING_TO_ANNOTATE

        blocks, sinks = import_blocks(), []
        if self.mqtt is not None:
            files = self.mqtt_password_file, self.mqtt_ca, self.mqtt_cert
            sinks.append(("events", blocks.mqtt_sink(self.mqtt, *files)))
        if self.tak is not None:
            sink = blocks.tak_sink(self.tak, self.position, self.tak_ca, self.tak_cert)
            sinks.append(("events", sink))
        if self.annotations is not None:
            if not recordings:
                raise DronewatchError(NOTHING_TO_ANNOTATE)
            sinks.append(("detections", blocks.sigmf_sink(self.annotations, recordings)))
        return sinks
