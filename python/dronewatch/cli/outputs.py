"""The outputs that `watch` can send events to. A row of the table gives it the options too."""

import inspect
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Annotated, Any, NamedTuple, TypeVar

from typer import Option

from dronewatch.errors import DronewatchError

Command = TypeVar("Command", bound=Callable[..., None])


class Setting(NamedTuple):
    name: str  # mqtt_ca is the option --mqtt-ca
    metavar: str  # empty for a flag
    help: str
    required: bool = False  # once its output is turned on


PASSWORD_FILE = "FILE", "Holds the broker's password, if DRONEWATCH_MQTT_PASSWORD does not."
CA = "FILE", "Trust this authority instead of the system's."
CERT = "FILE", "A client certificate and its key, in PEM form."

# Each key makes an `Output`. It is called with its settings' text in order, or "" for one that is
# not given, if the first is given. It is imported only then, which keeps --help quick.
OUTPUTS = {
    "dronewatch.outputs.mqtt:Broker": [
        Setting("mqtt", "URL", "Publish events to mqtts://USER@HOST/TOPIC or mqtt://."),
        Setting("mqtt_password_file", *PASSWORD_FILE),
        Setting("mqtt_ca", *CA),
        Setting("mqtt_cert", *CERT),
        Setting(
            "mqtt_client_id", "NAME", "The sensor's name at the broker, and in its own topics."
        ),
        Setting("home_assistant", "", "Announce the sensor to Home Assistant, through --mqtt."),
    ],
    "dronewatch.outputs.program:Program": [
        Setting(
            "on_event",
            "COMMAND",
            "Run this for each event, with its JSON on standard input. No shell is used.",
        ),
    ],
    "dronewatch.outputs.tak:open_tak": [
        Setting(
            "tak",
            "URL",
            "Send events as Cursor-on-Target to udp://, tcp://, tls:// or atak://HOST.",
        ),
        Setting(
            "position",
            "LAT,LON",
            "Where the sensor is, for --tak. A height in metres may follow.",
            required=True,
        ),
        Setting("tak_ca", *CA),
        Setting("tak_cert", *CERT),
        Setting("tak_server_name", "NAME", "The name in the server's certificate, if not HOST."),
        Setting("tak_ttl", "HOPS", "How far multicast goes. The default is 64."),
        Setting("tak_interface", "NAME", "The network interface for multicast, or its address."),
    ],
}


def with_output_options(command: Command) -> Command:
    """Shows Typer the table's settings in the place of the command's `**keywords`."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    for name, metavar, help, _ in (one for settings in OUTPUTS.values() for one in settings):
        flag = f"--{name.replace('_', '-')}"
        option = Option(flag, help=help, metavar=metavar or None, rich_help_panel="Outputs")
        kind: Any = Annotated[str | None, option] if metavar else Annotated[bool | None, option]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, keyword, default=None, annotation=kind))
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def open_outputs(given: Mapping[str, str | None]) -> list[Any]:
    """Those that are asked for. None connects before its flowgraph starts."""
    outputs = []
    for maker, (first, *others) in OUTPUTS.items():
        needs = [(one, first) for one in others] + [(first, one) for one in others if one.required]
        for one, needed in needs:
            if given[one.name] is not None and given[needed.name] is None:
                names = (f"--{name.replace('_', '-')}" for name in (one.name, needed.name))
                raise DronewatchError(" needs ".join(names) + ". Add that, or leave this out.")
        if given[first.name] is not None:
            outputs.append(
                resolve_name(maker)(*(given[one.name] or "" for one in (first, *others)))
            )
    return outputs
