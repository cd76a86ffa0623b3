"""`dronewatch simulate`: write simulated air to a SigMF recording."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.options import in_hertz
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

DEFAULT_LINKS = ["ocusync_video_10mhz", "elrs_2g4_500hz"]


def simulate(
    out: Annotated[
        Path | None, typer.Argument(help="The recording: OUT.sigmf-meta and OUT.sigmf-data.")
    ] = None,
    link: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC",
            help="A link's name or file, and any of its settings, as in "
            "elrs_2g4_500hz:snr=15:start=2:stop=5. Repeat it for more links.",
            show_default=" and ".join(DEFAULT_LINKS),
        ),
    ] = None,
    clutter: Annotated[
        bool, typer.Option("--clutter", help="Add a random mix of Wi-Fi, Bluetooth and the like.")
    ] = False,
    harsh: Annotated[
        bool, typer.Option("--harsh", help="Receive with a cheap radio, between buildings.")
    ] = False,
    duration: Annotated[float, typer.Option(help="Seconds of signal.")] = 1,
    rate: Annotated[float, in_hertz("Samples a second.")] = 20e6,
    freq: Annotated[float, in_hertz("Centre frequency in Hz.")] = 2.44e9,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same samples.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the recording.")] = False,
    list_links: Annotated[bool, typer.Option("--list", help="Show the links and exit.")] = False,
) -> None:
    """Write simulated air to a SigMF recording in which every burst is annotated."""
    import numpy as np
    from rich.console import Console
    from rich.progress import Progress

    from dronewatch import simulator

    if list_links:
        _print_links()
        return
    if out is None:
        raise DronewatchError("Name the recording to write, or see the links with --list.")

    transmitters = [
        simulator.Transmitter.parse(spec) for spec in link or _default_links(freq, rate)
    ]
    if clutter:
        transmitters += simulator.clutter(np.random.default_rng(seed), freq, rate)
    air = simulator.Air(
        transmitters,
        rate=rate,
        freq=freq,
        seed=seed,
        impairments=simulator.HARSH if harsh else True,
    )

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Simulating", total=duration)
        meta = simulator.write_sigmf(
            air,
            out,
            duration,
            overwrite=force,
            progress=lambda seconds: bar.update(task, completed=seconds),
        )
    log.info("Wrote %s: %g s of %s.", meta, duration, ", ".join(one.name for one in transmitters))


def _default_links(freq: float, rate: float) -> list[str]:
    """The usual links if the view holds any, else the first drone link that it does hold."""
    from dronewatch.simulator import load_links

    drones = [link for link in load_links().values() if link.kind == "drone"]
    fitting = [link.name for link in drones if link.fits(freq, rate)]
    # With nothing in view, the usual links bring the error that says where to tune.
    return [name for name in DEFAULT_LINKS if name in fitting] or fitting[:1] or DEFAULT_LINKS


def _print_links() -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from dronewatch.simulator import load_links

    names = Column("Link", no_wrap=True), Column("Family", no_wrap=True)
    table = Table(*names, "Kind", "Bands, MHz", box=None, pad_edge=False)
    for link in load_links().values():
        table.add_row(link.name, link.family, link.kind, link.describe_bands())
    Console().print(table)
