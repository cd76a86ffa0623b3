"""`dronewatch classify`: a record for each frame, without GNU Radio."""

import itertools
import logging
import sys
from typing import Annotated

import typer

from dronewatch.cli.options import Channel, Format, Freq, ModelOption, Rate, SiteOption

log = logging.getLogger(__name__)


def classify(
    inputs: Annotated[
        list[str], typer.Argument(help="Recordings, .npy spectrograms, folders of them, or -.")
    ],
    model: ModelOption = None,
    site: SiteOption = None,
    rate: Rate = None,
    freq: Freq = None,
    format: Format = None,
    channel: Channel = None,
) -> None:
    """Say what is in each frame of some files, without GNU Radio. It never learns."""
    from dronewatch import records
    from dronewatch.frames.reading import expand_folders, read_frames
    from dronewatch.lines import json_line, readable_line
    from dronewatch.model import Model
    from dronewatch.recordings import Hints
    from dronewatch.site import Site, starting_model

    loaded = Model.load(starting_model(model, site))
    hints = Hints(rate, freq, format, channel)
    frames = [read_frames(source, loaded.geometry, hints) for source in expand_folders(inputs)]
    pool = Site.open_or_start(site, model) if site else None
    line = readable_line if sys.stdout.isatty() else json_line
    record = None
    for frame in itertools.chain(*frames):
        record, unknowns = records.classify(frame, loaded)
        if pool and unknowns:
            pool.add(unknowns)
        print(line(record), flush=True)
    if record is None:
        log.warning("There is no result: the input was shorter than a frame.")
