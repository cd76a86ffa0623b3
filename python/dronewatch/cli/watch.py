"""`dronewatch watch`: run the flowgraph without a window."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.options import Channel, Format, Freq, MinSize, ModelOption, Rate, SiteOption
from dronewatch.defaults import MIN_CLUSTER
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

RADIO = "Radio"


def watch(
    inputs: Annotated[
        list[str], typer.Argument(help="Recordings, folders of them, -, uhd:ARGS or soapy:ARGS.")
    ],
    model: ModelOption = None,
    site: SiteOption = None,
    frames: Annotated[
        Path | None, typer.Option(help="Also write a record of every frame to this file.")
    ] = None,
    duration: Annotated[
        float | None, typer.Option(help="Stop after these seconds of signal.")
    ] = None,
    min_size: MinSize = MIN_CLUSTER,
    rate: Rate = None,
    freq: Freq = None,
    format: Format = None,
    channel: Channel = None,
    gain: Annotated[float, typer.Option(help="In dB.", rich_help_panel=RADIO)] = 30,
    antenna: Annotated[str | None, typer.Option(help="Such as RX2.", rich_help_panel=RADIO)] = None,
) -> None:
    """Listen to a radio or to recordings, and report each link that appears or goes."""
    # GNU Radio logs to stdout unless told otherwise, and stdout is for events.
    os.environ["GR_CONF_LOG_LOG_FILE"] = "stderr"
    try:
        from gnuradio.dronewatch import headless, radios
    except ImportError as error:
        raise DronewatchError(
            f"GNU Radio cannot be imported ({error}). Run `dronewatch doctor` for the remedy, or"
            " use `dronewatch classify`, which does not need it."
        ) from error
    from gnuradio import dronewatch as blocks

    from dronewatch.frames.reading import expand_folders, open_checked
    from dronewatch.model import Model
    from dronewatch.recordings import Hints
    from dronewatch.site import starting_model

    if duration is not None and not 0 < duration < 1e9:
        raise DronewatchError(f"--duration must be a positive number of seconds, not {duration:g}.")
    hints = Hints(rate, freq, format, channel)
    geometry = Model.load(starting_model(model, site)).geometry
    live = any(map(radios.is_radio, inputs))
    if live:
        if len(inputs) > 1:
            raise DronewatchError("A radio must be the only input. Run one `watch` for each radio.")
        rate = rate or geometry.rate or 0
        geometry.check_rate(rate, inputs[0])
    else:
        recordings = [open_checked(source, geometry, hints) for source in expand_folders(inputs)]
        rate = recordings[0].rate
    if frames:
        _check_replaceable(frames)

    if live:
        source = radios.open_radio(inputs[0], rate, freq, gain, antenna)
    else:
        source = blocks.recording_source(recordings)
    monitor = blocks.monitor(rate, freq or 0, str(model or ""), str(site or ""), min_size)
    graph = headless.Flowgraph(
        source, monitor, None if duration is None else round(duration * rate)
    )
    graph.write("events", blocks.json_sink(readable=sys.stdout.isatty()))
    if frames:
        frames.write_bytes(b"")
        graph.write("detections", blocks.json_sink(str(frames)))
    if live:
        monitor.framer.name_source(inputs[0])
    if not site:
        log.info("Unknowns are not pooled or learned. Add --site DIR to turn that on.")
    if not graph.supervise(live):
        raise typer.Exit(1)


def _check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if not b'{"detections": '.startswith(file.read(15)):
                raise DronewatchError(
                    f"{path} exists and does not hold frame records. Give --frames another name."
                )
    elif not path.parent.is_dir():
        raise DronewatchError(f"There is no folder {path.parent} for --frames. Make it first.")
