"""`dronewatch classes`: list a site's classes, and change them."""

import itertools
import signal
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Context

import dronewatch
from dronewatch.cli import options
from dronewatch.cli.help import Command, Group
from dronewatch.cli.receiving import GAIN, Tuning, check_duration, names_a_radio
from dronewatch.cli.tables import print_rows
from dronewatch.core.defaults import SETTLE_TIME
from dronewatch.errors import DronewatchError

BACKGROUND_SECONDS = 180.0

app = typer.Typer(cls=Group, subcommand_metavar="[COMMAND]")
Class = Annotated[str, Argument(metavar="CLASS", help="Its name, or the id it was discovered as.")]


@app.callback(invoke_without_command=True)
def classes(context: Context, site: options.SiteArgument) -> None:
    """List a site's classes, or change them. A running `watch` follows at its next frame."""
    context.obj = site
    if context.invoked_subcommand is None:
        from dronewatch.site.folder import load_model

        print_rows(load_model(site).class_list())


@app.command(cls=Command)
def name(context: Context, old: Class, new: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Name a class. An unreviewed one becomes a drone's link."""
    dronewatch.Site(context.obj).rename(old, new)


@app.command(cls=Command)
def merge(context: Context, old: Class, into: Annotated[str, Argument(metavar="INTO")]) -> None:
    """Make one class part of another, such as an aircraft's video and its control."""
    dronewatch.Site(context.obj).merge(old, into)


@app.command(cls=Command)
def split(context: Context, old: Class) -> None:
    """Part a class that holds two links. The smaller becomes a new class, for you to review."""
    dronewatch.Site(context.obj).split(old)


@app.command(cls=Command)
def ambient(context: Context, old: Class) -> None:
    """Mark a class as ambient traffic, which raises no event."""
    dronewatch.Site(context.obj).mark(old, "ambient")


@app.command(cls=Command)
def drone(context: Context, old: Class) -> None:
    """Mark a class as a drone's link, which raises events."""
    dronewatch.Site(context.obj).mark(old, "drone")


@app.command(cls=Command)
def friendly(context: Context, old: Class) -> None:
    """Mark a class as the link of your own aircraft. Its events are still sent, and say so."""
    dronewatch.Site(context.obj).mark(old, "friendly")


@app.command(cls=Command)
def remove(context: Context, old: Class) -> None:
    """Forget a class. Its link becomes unknown, and can be discovered again."""
    dronewatch.Site(context.obj).remove(old)


@app.command(cls=Command)
def add(
    context: Context,
    label: Annotated[str, Argument(metavar="NAME", help="A new class, or one to add to.")],
    inputs: Annotated[list[str], Argument(help="Recordings of it, .npy files, or folders.")],
    model: options.ModelOption = None,
    rate: options.Rate = None,
    freq: options.Freq = None,
    format: options.Format = None,
    channel: options.Channel = None,
) -> None:
    """Add a class from recordings of it."""
    from dronewatch.discovery.enrolment import enrol
    from dronewatch.frames.reading import expand_folders, read_all
    from dronewatch.recognition.storage import read_manifest
    from dronewatch.recordings import Hints
    from dronewatch.site.folder import starting_model
    from dronewatch.training.digests import digests_of_files

    geometry = read_manifest(starting_model(model, context.obj)).geometry
    sources, hints = list(expand_folders(inputs)), Hints(rate, freq, format, channel)
    frames = itertools.chain(*read_all(sources, geometry, hints))
    site = dronewatch.Site.open_or_start(context.obj, model)
    enrol(site, label, frames, digests_of_files(sources, hints))


@app.command(cls=Command)
def export(
    context: Context,
    names: Annotated[list[str], Argument(metavar="CLASS...", help="Their names or ids.")],
    out: Annotated[Path, typer.Option(help="The file to make.", metavar="FILE")],
) -> None:
    """Write some classes to one file, for another site to import."""
    from dronewatch.fleet.class_file import export_classes
    from dronewatch.site.folder import load_model

    export_classes(load_model(context.obj), names, out)


@app.command("import", cls=Command)
def import_(
    context: Context,
    file: Annotated[Path, Argument(help="What `export` wrote.", exists=True, dir_okay=False)],
    model: options.ModelOption = None,
) -> None:
    """Add the classes that another site has exported."""
    from dronewatch.fleet.class_file import import_classes

    import_classes(dronewatch.Site.open_or_start(context.obj, model), file)


@app.command(cls=Command)
def background(
    context: Context,
    inputs: options.Sources,
    model: options.ModelOption = None,
    duration: Annotated[
        float | None,
        typer.Option(help="Seconds of signal.", show_default="180 from a radio, else all"),
    ] = None,
    rate: options.Rate = None,
    freq: options.Freq = None,
    format: options.Format = None,
    channel: options.Channel = None,
    gain: options.Gain = GAIN,
    antenna: options.Antenna = None,
    lo_offset: options.LoOffset = 0,
    scan: options.Scan = None,
    settle_time: options.SettleTime = SETTLE_TIME,
) -> None:
    """Learn the site's own traffic from a radio or from recordings. A drone is left out."""
    from dronewatch.discovery.background import Survey
    from dronewatch.frames.reading import expand_folders, first_seconds, read_all
    from dronewatch.recordings import Hints
    from dronewatch.site.folder import starting_model
    from dronewatch.training.digests import digests_of_files

    check_duration(duration)
    hints, folder = Hints(rate, freq, format, channel), starting_model(model, context.obj)
    detector = dronewatch.Detector(folder)
    survey, geometry = Survey(detector.model), detector.model.geometry
    sources: list[str] = []
    if names_a_radio(inputs):
        tuning = Tuning(inputs[0], rate, freq, gain, antenna, lo_offset, scan, settle_time)
        seconds = duration or BACKGROUND_SECONDS
        graph, _ = tuning.monitor(geometry, seconds, model=str(folder), on_analysis=survey.add)
        site = dronewatch.Site.open_or_start(context.obj, model)
        graph.show_status()
        if code := graph.run():
            raise typer.Exit(code)
        if graph.interrupted:
            raise DronewatchError("Stopped, so nothing was learned. Use --duration for less time.")
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    else:
        sources = list(expand_folders(inputs))
        frames = itertools.chain(*read_all(sources, geometry, hints))
        site = dronewatch.Site.open_or_start(context.obj, model)
        for frame in first_seconds(frames, duration):
            survey.add(detector.analyse(frame))
    if not survey.frames:
        raise DronewatchError("The input was shorter than a frame. Give a few minutes of signal.")
    survey.publish_to(site, digests_of_files(sources, hints))
