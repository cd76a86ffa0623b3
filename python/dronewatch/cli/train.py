"""`dronewatch train` and `starter`: make a model, from recordings or from simulation."""

from pathlib import Path
from typing import Annotated

import typer

import dronewatch
from dronewatch.cli import options
from dronewatch.cli.memory import keep_freed_memory
from dronewatch.core.defaults import ACCEPT, RecipeName


def train(
    context: typer.Context,
    dataset: Annotated[
        Path, typer.Argument(help="A folder with a sub-folder of recordings for each class.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    ambient: options.Ambient = None,
    force: options.Force = False,
    recipe: options.RecipeOption = RecipeName.DEFAULT,
    accept: options.Accept = ACCEPT,
    seed: options.Seed = 0,
    steps: options.Steps = None,
    fft: options.Fft = None,
    average: options.Average = None,
    rows: options.Rows = None,
    rate: options.Rate = None,
    freq: options.Freq = None,
    format: options.Format = None,
    channel: options.Channel = None,
) -> None:
    """Make a model from labelled recordings or spectrograms. Run it again to resume."""
    keep_freed_memory()
    dronewatch.train(**context.params)


def starter(
    rate: Annotated[float, options.in_hertz("The radio's samples a second.")],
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
