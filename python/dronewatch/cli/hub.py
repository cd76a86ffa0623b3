"""`dronewatch hub`: learn from many sensors."""

import logging
import signal
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dronewatch.cli import options
from dronewatch.cli.outputs import CA, CERT, PASSWORD_FILE
from dronewatch.core.defaults import MIN_CLUSTER, TUNE_SECONDS

log = logging.getLogger(__name__)


def hub(
    site: Annotated[Path, Argument(help="The hub's folder. Made if missing.")],
    mqtt: Annotated[
        str, Option(help="The broker: mqtts://USER@HOST/TOPIC or mqtt://.", metavar="URL")
    ],
    mqtt_password_file: Annotated[str, Option(metavar="FILE", help=PASSWORD_FILE[1])] = "",
    mqtt_ca: Annotated[str, Option(metavar="FILE", help=CA[1])] = "",
    mqtt_cert: Annotated[str, Option(metavar="FILE", help=CERT[1])] = "",
    model: options.ModelOption = None,
    min_size: options.MinSize = MIN_CLUSTER,
    tune_seconds: options.TuneSeconds = TUNE_SECONDS,
    history_days: options.HistoryDays = None,
    history_mb: options.HistoryMb = None,
) -> None:
    """Gather what many sensors hear, learn from all of it, and give them each new model."""
    stopping = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stopping.set())
    from dronewatch.fleet.hub import Hub
    from dronewatch.history.pruning import Caps
    from dronewatch.outputs.mqtt_login import Login
    from dronewatch.site import Site

    login = Login(mqtt, mqtt_password_file, mqtt_ca, mqtt_cert)
    caps = Caps.of(site, history_days, history_mb)
    running = Hub(Site.open_or_start(site, model), login, caps, min_size, tune_seconds)
    log.info("The hub is at %s. Join a sensor to it with `dronewatch watch --share`.", login.name)
    running.run(stopping)
