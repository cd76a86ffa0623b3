"""`dronewatch experiment`: the paper's whole experiment, on any data set."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import dronewatch
from dronewatch.cli import options
from dronewatch.cli.memory import keep_freed_memory
from dronewatch.core import defaults

SPLITS = "Splits"


def experiment(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The folder for the report and the work so far.")],
    dataset: Annotated[
        Path | None,
        typer.Argument(help="A data set, as for `evaluate`.", show_default="24 simulated links"),
    ] = None,
    recipe: Annotated[
        list[defaults.RecipeName] | None,
        typer.Option(
            help="A recipe to try. Repeat it for more.",
            show_default=" and ".join(one.value for one in defaults.EXPERIMENT_RECIPES),
        ),
    ] = None,
    unknown: Annotated[
        list[str] | None,
        typer.Option(
            help="A class to leave out of training. Repeat it for more.",
            metavar="CLASS",
            show_default="chosen at random",
            rich_help_panel=SPLITS,
        ),
    ] = None,
    unknown_share: Annotated[
        list[float] | None,
        typer.Option(
            help="The share of the classes to leave out at random. Repeat it to compare ratios.",
            show_default=str(defaults.UNKNOWN_SHARE),
            rich_help_panel=SPLITS,
        ),
    ] = None,
    lists: Annotated[
        list[Path] | None,
        typer.Option(
            help="DroneRFb-Spectra's lists, such as experiment_groups/1. Repeat it for more.",
            rich_help_panel=SPLITS,
        ),
    ] = None,
    splits: Annotated[
        int,
        typer.Option(
            min=1,
            max=defaults.MOST_SPLITS,
            help="How often to repeat it, each time with the next seed.",
            rich_help_panel=SPLITS,
        ),
    ] = 1,
    min_size: options.MinSize = defaults.EXPERIMENT_MIN_CLUSTER,
    ambient: options.Ambient = None,
    force: options.Force = False,
    accept: options.Accept = defaults.ACCEPT,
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
    """The paper's experiment: train, reject, cluster, learn and test. Run it again to resume."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from dronewatch.experiments.report import REPORT
    from dronewatch.experiments.tables import summary

    keep_freed_memory()
    results = dronewatch.experiment(**context.params)
    if is_piped := not sys.stdout.isatty():
        print(results.model_dump_json(exclude={"trials"}), flush=True)
    # Turned, so that it fits a terminal.
    head, rows_of_recipes = summary(results)
    names, *lines = zip(head, *rows_of_recipes, strict=True)
    table = Table(*names, box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*line)
    Console(stderr=is_piped).print(table)
    print(f"The report is {out / REPORT}", file=sys.stderr)
