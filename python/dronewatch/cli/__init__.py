"""The `dronewatch` command. Commands import what they need when they run, to keep help quick."""

import logging
import sys

import typer

from dronewatch.errors import DronewatchError

app = typer.Typer(
    help="Recognise drones by their radio links.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dronewatch").setLevel(logging.INFO)
    try:
        app(prog_name="dronewatch")
    except (DronewatchError, OSError) as error:
        sys.exit(f"Error: {error}")
