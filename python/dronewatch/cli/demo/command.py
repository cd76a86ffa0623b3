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
    from dronewatch.cli.demo.scenario import tell

    with tempfile.TemporaryDirectory(prefix="dronewatch-demo-") as folder:
        acts, learned = tell(Path(folder))
    shares = [Counter(label for labels in act.labels for label in labels) for act in acts]
    table = Table("Frames that name", *(act.title for act in acts), title="Simulated air")
    for label in dict.fromkeys(label for share in shares for label, _ in share.most_common()):
        cells = (
            f"{share[label]} of {len(act.labels)}" for share, act in zip(shares, acts, strict=True)
        )
        table.add_row(label or "unknown", *cells)
    Console().print(table)
    draw(acts, picture)
    print(f"The picture is {picture}")
    if not any(2 * shares[-1][label] > len(acts[-1].labels) for label in learned):
        raise DronewatchError("The new link was not learned. Run `dronewatch doctor`.")
