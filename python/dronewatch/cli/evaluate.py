"""`dronewatch evaluate`: measure a model, or a recipe, on labelled recordings."""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli import options
from dronewatch.core.defaults import ACCEPT, Recipe
from dronewatch.errors import DronewatchError

TRAINING_ONLY = "unknown out recipe accept seed steps fft average rows"


def evaluate(
    context: typer.Context,
    dataset: Annotated[
        Path, typer.Argument(help="A data set, or a folder with one each in `train` and `test`.")
    ],
    model: Annotated[
        Path | None,
        typer.Option(help="Test this model or site.", show_default="train one on part of the data"),
    ] = None,
    unknown: Annotated[
        list[str] | None,
        typer.Option(help="A class to leave out of training. Repeat it for more.", metavar="CLASS"),
    ] = None,
    lists: Annotated[
        Path | None,
        typer.Option(help="Split by DroneRFb-Spectra's lists, such as experiment_groups/1."),
    ] = None,
    ambient: options.Ambient = None,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML report here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON on a terminal too.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="Keep the model here, and resume its training from here.")
    ] = None,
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
    """Measure open-set accuracy on recordings that training has not seen."""
    from rich.console import Console

    from dronewatch.evaluation import splits
    from dronewatch.evaluation.metrics import summarise
    from dronewatch.evaluation.scoring import score_clips
    from dronewatch.frames.frame import as_text
    from dronewatch.recognition.model import Model
    from dronewatch.recordings import Hints
    from dronewatch.reports.evaluation import page, tables
    from dronewatch.site import model_folder
    from dronewatch.training.dataset import clips_for
    from dronewatch.training.job import Job, check_out
    from dronewatch.training.labels import (
        BACKGROUND,
        find_labelled,
        is_divided,
        relabelled,
        require_classes,
    )
    from dronewatch.training.settings import Settings

    _check_options(context)
    if report:
        _check_report(report, force)
    if out:
        check_out(out, force)
    hints = Hints(rate, freq, format, channel)
    if lists:
        split = splits.split_by_lists(dataset, lists)
    elif model:
        tested = dataset / "test" if is_divided(dataset) else dataset
        split = splits.Split([], find_labelled(tested, hints))
    else:
        split = splits.split_dataset(dataset, hints, unknown or [], seed)
    require_classes(split.train + split.test, ambient or [], "--ambient")
    test = relabelled(split.test, ambient or [], BACKGROUND)

    if model:
        loaded = Model.load(model_folder(model))
        test = splits.unseen_by(loaded, test)
    else:
        settings = Settings(recipe, accept, seed, steps)
        sizes = {"fft": fft, "average": average, "rows": rows}
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(dataset, split.train, ambient or [], sizes, hints, settings)
            loaded = job.run(out or Path(scratch), test)
    marks = list(score_clips(clips_for(test, loaded.geometry, hints), loaded))
    if not marks:
        raise DronewatchError("No test recording is as long as a frame. Give longer ones.")

    figures = summarise(marks)
    if as_json or not sys.stdout.isatty():
        print(figures.model_dump_json(), flush=True)
    Console(stderr=as_json or not sys.stdout.isatty()).print(*tables(figures))
    if report:
        title = f"Evaluation on {as_text(dataset.resolve().name)}"
        report.write_text(page(figures, marks, title, loaded.provenance), "utf-8")


def _check_options(context: typer.Context) -> None:
    given = [
        option.name
        for option in context.command.params
        if option.name and context.params[option.name] not in (option.default, (), [])
    ]
    if "model" in given and (extra := [one for one in given if one in TRAINING_ONLY.split()]):
        raise DronewatchError(f"--{extra[0]} is for training, and --model is trained. Drop one.")
    if "lists" in given and "unknown" in given:
        raise DronewatchError("The lists say which classes are unknown. Drop --unknown.")


def _check_report(report: Path, force: bool) -> None:
    if report.is_dir() or not report.absolute().parent.is_dir():
        raise DronewatchError(f"Cannot write {report}. Name a file in a folder that exists.")
    if report.exists() and not force:
        raise DronewatchError(f"{report} exists. Add --force to replace it.")
