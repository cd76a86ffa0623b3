"""`dronewatch train`: make a model from labelled recordings."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.options import Channel, Format, Freq, Rate
from dronewatch.defaults import ACCEPT
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

FRAME = "Frame size"


def train(
    dataset: Annotated[
        Path, typer.Argument(help="A folder with a sub-folder of recordings for each class.")
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    accept: Annotated[
        float, typer.Option(min=0.5, max=0.999, help="The share of known frames to accept.")
    ] = ACCEPT,
    force: Annotated[bool, typer.Option("--force", help="Replace the model in --out.")] = False,
    fft: Annotated[
        int | None,
        typer.Option(help="Samples in an FFT.", show_default="256", rich_help_panel=FRAME),
    ] = None,
    average: Annotated[
        int | None, typer.Option(help="FFTs in a row.", show_default="8", rich_help_panel=FRAME)
    ] = None,
    rows: Annotated[
        int | None, typer.Option(help="Rows in a frame.", show_default="512", rich_help_panel=FRAME)
    ] = None,
    rate: Rate = None,
    freq: Freq = None,
    format: Format = None,
    channel: Channel = None,
) -> None:
    """Make a model from labelled recordings or spectrograms, on the pretrained encoder."""
    from rich.console import Console
    from rich.progress import track

    from dronewatch.frames.frame import as_text
    from dronewatch.model import MANIFEST, STARTER, Model
    from dronewatch.recordings import Hints
    from dronewatch.site import is_site
    from dronewatch.training.dataset import find_clips
    from dronewatch.training.trainer import train_model

    taken = out.exists() and not (out.is_dir() and not any(out.iterdir()))
    if taken and not (out / MANIFEST).is_file():
        raise DronewatchError(f"{out} exists and is not a model. Give --out a new or empty folder.")
    if taken and is_site(out.resolve().parent.parent):
        raise DronewatchError(
            f"{out} is a site's version, which never changes. Choose another --out."
        )
    if taken and not force:
        raise DronewatchError(f"{out} already holds a model. Add --force to replace it.")
    given = {"fft": fft, "average": average, "rows": rows}
    sizes = {name: size for name, size in given.items() if size is not None}
    clips, geometry = find_clips(dataset, sizes, Hints(rate, freq, format, channel))

    console = Console(stderr=True)
    shown = track(
        clips, "Reading", console=console, transient=True, disable=not console.is_terminal
    )
    name = as_text(dataset.resolve().name)
    model = train_model(
        shown, geometry, Model.load(STARTER).networks, accept, f"the data set {name}"
    )
    model.save(out, replace=force)
    log.info("Wrote %s: %d classes, fitted on the pretrained encoder.", out, len(model.classes))
