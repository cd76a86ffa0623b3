"""`dronewatch classify`: a record for each frame, without GNU Radio."""

import itertools
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.options import Channel, Format, Freq, ModelOption, Provider, Rate, SiteOption
from dronewatch.core.defaults import CPU

log = logging.getLogger(__name__)

POOLED_TOGETHER = 32  # frames


def classify(
    inputs: Annotated[
        list[str], typer.Argument(help="Recordings, .npy spectrograms, folders of them, or -.")
    ],
    model: ModelOption = None,
    site: SiteOption = None,
    provider: Provider = CPU,
    rate: Rate = None,
    freq: Freq = None,
    format: Format = None,
    channel: Channel = None,
) -> None:
    """Say what is in each frame of some files, without GNU Radio. It never learns."""
    from dronewatch import Detector, Site
    from dronewatch.core.inference import provider_named
    from dronewatch.core.parallel import in_parallel
    from dronewatch.frames.frame import Frame
    from dronewatch.frames.reading import read_all
    from dronewatch.outputs.text import json_line, readable_line
    from dronewatch.recognition.pipeline import Unknown
    from dronewatch.recordings import Hints
    from dronewatch.site.folder import starting_model

    is_on_cpu = provider_named(provider) == provider_named(CPU)
    # The detector has no site, because a database cannot be shared with forked workers.
    detector = Detector(starting_model(model, site), provider=provider)
    files = read_all(inputs, detector.model.geometry, Hints(rate, freq, format, channel))
    pool = Site.open_or_start(site, model) if site else None
    line = readable_line if sys.stdout.isatty() else json_line

    def answer(frame: Frame) -> tuple[str, list[Unknown]]:
        record, unknowns, *_ = detector.analyse(frame)
        return line(record.to_dict()), unknowns if pool else []

    jobs = [map(answer, frames) for frames in files]
    is_piped = not all(Path(one).is_file() or Path(one).is_dir() for one in inputs)
    # A forked process can use neither its parent's standard input nor its GPU.
    answers = itertools.chain.from_iterable(
        jobs if is_piped or not is_on_cpu else in_parallel(jobs)
    )
    # A frame is in the pool before its line is printed. Many share one wait for the disk.
    batch_size, answered = POOLED_TOGETHER if pool and not is_piped else 1, False
    while batch := list(itertools.islice(answers, batch_size)):
        if pool:
            pool.add(one for _, unknowns in batch for one in unknowns)
        print(*(text for text, _ in batch), sep="\n", flush=True)
        answered = True
    if not answered:
        log.warning("There is no result: the input held no samples.")
