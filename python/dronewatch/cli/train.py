"""`dronewatch train`: make a model from labelled recordings."""

from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli import options
from dronewatch.core.defaults import ACCEPT, Recipe


def train(
    dataset: Annotated[
        Path, typer.Argument(help="A folder with a sub-folder of recordings for each class.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    ambient: options.Ambient = None,
    force: options.Force = False,
    recipe: options.RecipeOption = Recipe.DEFAULT,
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
    from dronewatch.recordings import Hints
    from dronewatch.training.job import Job, check_out
    from dronewatch.training.labels import find_labelled, is_divided, require_classes
    from dronewatch.training.settings import Settings

    check_out(out, force)
    hints = Hints(rate, freq, format, channel)
    items = find_labelled(dataset / "train" if is_divided(dataset) else dataset, hints)
    require_classes(items, ambient or [], "--ambient")
    settings = Settings(recipe, accept, seed, steps)
    sizes = {"fft": fft, "average": average, "rows": rows}
    Job(dataset, items, ambient or [], sizes, hints, settings).run(out)
