"""`dronewatch train`: make a model from labelled recordings."""

from pathlib import Path
from typing import Annotated

import typer

import dronewatch
from dronewatch.cli import options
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
    dronewatch.train(**context.params)
