"""`dronewatch evaluate`: measure a model, or a recipe, on labelled recordings."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import dronewatch
from dronewatch.cli import options
from dronewatch.cli.memory import keep_freed_memory
from dronewatch.core.defaults import ACCEPT, RecipeName
from dronewatch.errors import DronewatchError

PRINTING_OPTIONS = "report", "as_json"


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
    """Measure open-set accuracy on recordings that training has not seen."""
    from rich.console import Console

    from dronewatch.core.records import as_text
    from dronewatch.reports.evaluation import page, tables
    from dronewatch.reports.html import write_page

    if report:
        _check_report(report, force)
    keywords = {key: value for key, value in context.params.items() if key not in PRINTING_OPTIONS}
    keep_freed_memory()
    figures = dronewatch.evaluate(**keywords)
    if as_json := as_json or not sys.stdout.isatty():
        print(figures.model_dump_json(), flush=True)
    Console(stderr=as_json).print(*tables(figures))
    if report:
        title = f"Evaluation on {as_text(dataset.resolve().name)}"
        write_page(report, page(figures, title))


def _check_report(report: Path, force: bool) -> None:
    if (report.exists() and not report.is_file()) or not report.absolute().parent.is_dir():
        raise DronewatchError(f"Cannot write {report}. Name a file in a folder that exists.")
    if report.exists() and not force:
        raise DronewatchError(f"{report} exists. Add --force to replace it.")
