"""`dronewatch starter`: a model of the simulated links, for another sample rate."""

from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli import options


def starter(
    rate: Annotated[float, typer.Option(help="The radio's samples a second.")],
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    frames: Annotated[
        int, typer.Option(min=10, help="Simulated frames of each kind of link.")
    ] = 150,
    force: options.Force = False,
) -> None:
    """Make a model like the starter for another sample rate, from simulation. It takes minutes."""
    from dronewatch.recognition.model import STARTER, Model
    from dronewatch.training.starter import train_on_simulation
    from dronewatch.training.train import check_out

    check_out(out, force)
    train_on_simulation(rate, frames, Model.load(STARTER).networks).save(out, replace=True)
