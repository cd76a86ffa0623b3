"""`dronewatch demo`: the whole loop on simulated air."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.errors import DronewatchError


def demo(
    picture: Annotated[Path, typer.Option(help="Where the picture goes.")] = Path(
        "dronewatch-demo.png"
    ),
) -> None:
    """Name known links, meet a new one, learn it and name it, all on simulated air."""
    from rich.console import Console
    from rich.table import Table

    from dronewatch.cli.demo.figure import draw
    from dronewatch.cli.demo.scenario import run_scenario

    with tempfile.TemporaryDirectory(prefix="dronewatch-demo-") as folder:
        stages, learned = run_scenario(Path(folder))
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
