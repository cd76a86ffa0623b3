"""The `dronewatch` command. Commands import what they need when they run, to keep help quick."""

import logging
import re
import sys
from typing import Annotated

import typer

from dronewatch import __version__
from dronewatch.cli import (
    classes,
    classify,
    console,
    evaluate,
    events,
    experiment,
    hub,
    installation,
    learn,
    models,
    record,
    review,
    simulate,
    train,
    watch,
)
from dronewatch.cli.demo.command import demo
from dronewatch.cli.help import Command, Group
from dronewatch.core.progress import DRAW_BARS
from dronewatch.errors import DronewatchError

app = typer.Typer(
    cls=Group,
    help="Recognise drones by their radio links.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo,
    watch.watch,
    events.events,
    console.console,
    hub.hub,
    classify.classify,
    record.record,
    train.train,
    train.starter,
    evaluate.evaluate,
    experiment.experiment,
    learn.learn,
    review.review,
    models.models,
    simulate.simulate,
    installation.doctor,
    installation.grc,
    installation.install_grc,
):
    app.command(cls=Command)(command)
app.add_typer(classes.app, name="classes")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dronewatch {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    DRAW_BARS.set(True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dronewatch").setLevel(logging.INFO)
    try:
        app(prog_name="dronewatch")
    except (DronewatchError, OSError) as error:
        sys.exit(f"Error: {_harmless(str(error))}")
    except MemoryError:
        sys.exit("Error: Out of memory. Give a smaller input or frame, or free some memory.")


def _harmless(message: str) -> str:
    """A file's name, or its content, must not command the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda one: repr(one[0])[1:-1], message)
