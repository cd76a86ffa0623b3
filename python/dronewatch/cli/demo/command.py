"""`dronewatch demo`: the whole loop on simulated air."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.console import Port, open_server, serve
from dronewatch.core.defaults import CONSOLE_PORT
from dronewatch.errors import DronewatchError


def demo(
    picture: Annotated[Path, typer.Option(help="Where the picture goes.")] = Path(
        "dronewatch-demo.png"
    ),
    console: Annotated[
        bool, typer.Option("--console", help="Run a simulated sensor, and serve its console.")
    ] = False,
    port: Port = CONSOLE_PORT,
) -> None:
    """Name known links, meet a new one, learn it and name it, all on simulated air."""
    with tempfile.TemporaryDirectory(prefix="dronewatch-demo-") as folder:
        if console:
            _serve(Path(folder, "demo"), port)
        else:
            _play(Path(folder), picture)


def _serve(folder: Path, port: int) -> None:
    from dronewatch.cli.demo.sensor import simulated_sensor

    server = open_server(port)
    with simulated_sensor(folder) as site:
        serve(server, site)


def _play(folder: Path, picture: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    from dronewatch.cli.demo.figure import draw
    from dronewatch.cli.demo.scenario import run_scenario

    stages, learned = run_scenario(folder)
    shares = [Counter(label for labels in stage.labels for label in labels) for stage in stages]
    table = Table("Frames that name", *(stage.title for stage in stages), title="Simulated air")
    for label in dict.fromkeys(label for share in shares for label, _ in share.most_common()):
        cells = (
            f"{share[label]} of {len(stage.labels)}"
            for share, stage in zip(shares, stages, strict=True)
        )
        table.add_row(label or "unknown", *cells)
    Console().print(table)
    draw(stages, picture)
    print(f"The picture is {picture}")
    if not any(2 * shares[-1][label] > len(stages[-1].labels) for label in learned):
        raise DronewatchError("The new link was not learned. Run `dronewatch doctor`.")
