"""`dronewatch watch`: run the flowgraph without a window."""

import logging
import os
import signal
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from dronewatch.cli import options
from dronewatch.cli.options import EVENTS
from dronewatch.cli.outputs import open_outputs, with_output_options
from dronewatch.cli.receiving import GAIN, Tuning, check_duration, import_blocks, names_a_radio
from dronewatch.core.defaults import (
    CPU,
    MIN_CLUSTER,
    SETTLE_TIME,
    SNAPSHOT_MB,
    TUNE_SECONDS,
)
from dronewatch.errors import DronewatchError

if TYPE_CHECKING:
    from dronewatch.fleet.member import Member
    from dronewatch.recordings import Recording

log = logging.getLogger(__name__)


@with_output_options
def watch(
    inputs: options.Sources,
    model: options.ModelOption = None,
    site: Annotated[
        Path | None,
        Option(help="The folder that keeps the history, and learns new links. Made if missing."),
    ] = None,
    name: Annotated[
        str, Option(help="The sensor's, in each event and status.", show_default="the computer's")
    ] = "",
    share: Annotated[
        bool,
        Option("--share", help="Join the hub at --mqtt: it learns, and the site takes its models."),
    ] = False,
    frames: Annotated[
        Path | None, Option(help="Also add a record of every frame to this file.")
    ] = None,
    frames_mb: Annotated[
        float | None,
        Option(min=0, help="Over this size, the oldest records go. 0: never.", show_default="1000"),
    ] = None,
    status: Annotated[
        bool, Option("--status", help="Also print the sensor's status, each second.")
    ] = False,
    duration: options.Duration = None,
    provider: options.Provider = CPU,
    rate: options.Rate = None,
    freq: options.Freq = None,
    format: options.Format = None,
    channel: options.Channel = None,
    live: Annotated[
        bool | None,
        Option(
            help="Whether the pipe carries a radio.",
            show_default="if a radio's program writes it",
            rich_help_panel=options.RADIO,
        ),
    ] = None,
    gain: options.Gain = GAIN,
    antenna: options.Antenna = None,
    lo_offset: options.LoOffset = 0,
    scan: options.Scan = None,
    settle_time: options.SettleTime = SETTLE_TIME,
    min_size: options.MinSize = MIN_CLUSTER,
    tune_seconds: options.TuneSeconds = TUNE_SECONDS,
    ignore: Annotated[
        list[str] | None,
        Option(
            help="Raise no event in this band. Repeat it.", metavar="BAND", rich_help_panel=EVENTS
        ),
    ] = None,
    min_snr: Annotated[
        float, Option(help="Raise no event under these dB.", rich_help_panel=EVENTS)
    ] = 0,
    snapshots: Annotated[
        Path | None, Option(help="Keep each event's I/Q in this folder.", rich_help_panel=EVENTS)
    ] = None,
    snapshot_mb: Annotated[
        float, Option(help="Over this size, the oldest snapshots go.", rich_help_panel=EVENTS)
    ] = SNAPSHOT_MB,
    history_days: options.HistoryDays = None,
    history_mb: options.HistoryMb = None,
    annotations: Annotated[
        str | None,
        Option(
            help="Write the bursts as SigMF, in this folder or this .sigmf-meta file.",
            metavar="PATH",
            rich_help_panel="Outputs",
        ),
    ] = None,
    **output_settings: str | None,
) -> None:
    """Listen to a radio or to recordings, and report each link that appears or goes."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # logs can be rotated while it starts, too
    blocks = import_blocks()
    from gnuradio.dronewatch._sinks import OutboxSink
    from gnuradio.dronewatch.headless import Flowgraph

    from dronewatch.core.names import sensor_name
    from dronewatch.core.records import as_text
    from dronewatch.frames.reading import expand_folders, open_checked
    from dronewatch.outputs.annotations import NOTHING_TO_ANNOTATE
    from dronewatch.outputs.line_file import FRAMES_MB
    from dronewatch.recognition.storage import read_manifest
    from dronewatch.recordings import Hints
    from dronewatch.site.folder import starting_model

    check_duration(duration)
    if share and output_settings["mqtt"] and not output_settings["mqtt_client_id"]:
        output_settings["mqtt_client_id"] = sensor_name(name)  # so that one access rule covers all
    outputs = [OutboxSink(one, expected="") for one in open_outputs(output_settings)]
    sinks = [(port, one) for one in outputs for port in ("events", "status")]
    hints = Hints(rate, freq, format, channel)
    member = _join(site, model, name, output_settings) if share else ""
    geometry = read_manifest(starting_model(model, site)).geometry
    frames_to_stdout = frames is not None and _is_stdout(frames)
    if frames and not frames_to_stdout:
        _check_frames_file(frames, site)
    settings: dict[str, Any] = {
        "model": str(model or ""),
        "site": str(site or ""),
        "ignore": ",".join(ignore or []),
        "min_snr": min_snr,
        "snapshots": str(snapshots or ""),
        "snapshot_mb": snapshot_mb,
        "min_size": min_size,
        "tune_seconds": tune_seconds,
        "provider": provider,
        "name": name,
        "share": member,
        "history_days": history_days,
        "history_mb": history_mb,
    }
    if names_a_radio(inputs):
        if annotations is not None:
            raise DronewatchError(NOTHING_TO_ANNOTATE)
        tuning = Tuning(inputs[0], rate, freq, gain, antenna, lo_offset, scan, settle_time)
        graph, monitor = tuning.monitor(geometry, duration, **settings)
    elif scan:
        raise DronewatchError("A recording cannot be retuned. Drop --scan, or name a radio.")
    else:
        recordings = [open_checked(source, geometry, hints) for source in expand_folders(inputs)]
        live = _is_live(recordings, live)
        if annotations is not None:
            sinks.append(("detections", blocks.sigmf_sink(annotations, recordings)))
        monitor = blocks.monitor(recordings[0].rate, freq or 0, live=live, **settings)
        monitor.framer.name_source(as_text(recordings[0].source))
        graph = Flowgraph(monitor, monitor.parts)
        graph.play(blocks.recording_source(recordings, duration=duration or 0), live)

    printer = blocks.json_sink(readable=sys.stdout.isatty())
    graph.write("detections" if frames_to_stdout else "events", printer)
    if status:
        graph.write("status", printer)
    graph.show_status()
    if frames and not frames_to_stdout:
        cap = FRAMES_MB if frames_mb is None else frames_mb
        graph.write("detections", blocks.json_sink(str(frames), max_mb=cap))
    for port, sink in sinks:
        graph.write(port, sink)
    if not site:
        log.info("No history is kept, and nothing is learned. Add --site DIR to turn that on.")
    code = graph.run()
    if not code and not monitor.framer.meter.frames:
        log.warning("There is no result: the input held no whole frame.")
    raise typer.Exit(code)


def _join(site: Path | None, model: Path | None, name: str, given: dict[str, Any]) -> "Member":
    from dronewatch.fleet.member import Member
    from dronewatch.outputs.mqtt_login import Login

    if not (site and given["mqtt"]):
        raise DronewatchError("--share needs --site and --mqtt. Add them, or leave it out.")
    keys = "mqtt", "mqtt_password_file", "mqtt_ca", "mqtt_cert"
    return Member(site, model, name, Login(*(given[key] or "" for key in keys)))


def _is_stdout(path: Path) -> bool:
    return str(path) == "-" or (path.exists() and os.path.samestat(path.stat(), os.fstat(1)))


def _is_live(recordings: list["Recording"], said: bool | None) -> bool:
    from dronewatch.recordings.pipe_writers import receiver_behind

    is_pipe = len(recordings) == 1 and recordings[0].captures[0].sample_count is None
    if said and not is_pipe:
        raise DronewatchError("--live is for one pipe from a radio. Leave it out for recordings.")
    if said is not None or not is_pipe:
        return bool(said)
    if receiver := receiver_behind(recordings[0].source):
        log.info("The pipe is read as a radio, because %s writes it.", receiver)
    else:
        log.info("The pipe is read as a recording, with times from 0. For a radio, add --live.")
    return receiver is not None


def _begins_a_frame_record(line: bytes) -> bool:
    """Of any release. It may have been cut short."""
    from pydantic_core import from_json

    from dronewatch.core.records import FrameRecord

    with suppress(ValueError):
        if isinstance(record := from_json(line, allow_partial=True), dict) and record:
            return record.keys() <= {one.name for one in fields(FrameRecord)}
    return False


def _check_frames_file(path: Path, site: Path | None) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if (line := file.readline(1000)) and not _begins_a_frame_record(line):
                raise DronewatchError(
                    f"{path} exists and does not hold frame records. Give --frames another name."
                )
    elif not path.parent.is_dir() and path.parent != site:
        raise DronewatchError(f"There is no folder {path.parent} for --frames. Make it first.")
