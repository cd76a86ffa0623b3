"""Commands that check the installation and fit it into GNU Radio Companion."""

from pathlib import Path
from typing import Annotated

import typer

from dronewatch.errors import DronewatchError


def doctor() -> None:
    """Say what is wrong with this installation, and how to mend it."""
    from dronewatch.installation import checks

    healthy = True
    for subject, check in checks.ALL.items():
        try:
            verdict, colour, finding = "ok", "green", check()
        except checks.Remark as remark:
            verdict, colour, finding = "note", "yellow", str(remark)
        except DronewatchError as fault:
            verdict, colour, finding = "FAULT", "red", str(fault)
            healthy = False
        typer.echo(f"{typer.style(verdict.ljust(5), fg=colour)} {subject}: {finding}")
    if not healthy:
        raise typer.Exit(1)


def grc(
    file: Annotated[
        Path | None, typer.Argument(help="A flowgraph to open.", exists=True, dir_okay=False)
    ] = None,
) -> None:
    """Open GNU Radio Companion so that the blocks show and run, changing no settings."""
    from dronewatch.installation.launch import open_companion

    open_companion(file)


def install_grc(
    remove: Annotated[bool, typer.Option("--remove", help="Undo it.")] = False,
) -> None:
    """Make the blocks show and run in your own gnuradio-companion and grcc."""
    from dronewatch.installation.companion import Companion

    companion = Companion.of_user()
    if remove:
        for file in companion.remove():
            typer.echo(f"Removed {file}", err=True)
        return
    for path in companion.install():
        typer.echo(f"Wrote {path}", err=True)
    typer.echo(f"The blocks show and run in the GRC that uses {companion.python}.", err=True)
