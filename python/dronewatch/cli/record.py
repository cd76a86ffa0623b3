"""`dronewatch record`: save labelled SigMF from a radio into a data set."""

import logging
import shutil
import time
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli import options
from dronewatch.cli.receiving import GAIN, Tuning, check_duration, names_a_radio
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

CLIPPED = 0.001
RATE = 20e6  # the starter's


def record(
    radio: Annotated[str, typer.Argument(help="uhd:ARGS or soapy:ARGS.")],
    label: Annotated[str, typer.Option(help="The class. Call drone-free air `background`.")],
    out: Annotated[Path, typer.Option(help="The data set's folder. Made if missing.")],
    freq: Annotated[float, options.in_hertz("Centre frequency, as 2.44e9 or 2.44G.")],
    rate: Annotated[
        float | None,
        options.in_hertz("Samples a second.", show_default="the radio's best near 20e6"),
    ] = None,
    duration: Annotated[float, typer.Option(help="Seconds of signal.")] = 3,
    gain: options.Gain = GAIN,
    antenna: options.Antenna = None,
    lo_offset: options.LoOffset = 0,
) -> None:
    """Record from a radio into OUT/LABEL, as SigMF that `train` reads."""
    from dronewatch.recognition.naming import class_name
    from dronewatch.recordings import Hints

    check_duration(duration)
    Hints(rate, freq)
    if not names_a_radio([radio]):
        raise DronewatchError(f"{radio} is not a radio. Give uhd:ARGS or soapy:ARGS.")
    if label != Path(label).name.strip().lstrip(".") or not label:
        raise DronewatchError(
            f"The label {label!r} cannot name a folder. Leave out slashes, and dots or spaces at"
            " its start."
        )
    label = class_name(label, is_new=True)
    tuned, _ = Tuning(radio, rate, freq, gain, antenna, lo_offset).open(RATE)
    from gnuradio.dronewatch._recorder import Recorder
    from gnuradio.dronewatch.headless import Flowgraph

    from dronewatch.frames.framer import Run

    (out / label).mkdir(parents=True, exist_ok=True)
    needed = duration * tuned.rate * tuned.block.output_signature().sizeof_stream_item(0)
    if needed > (free := shutil.disk_usage(out / label).free):
        raise DronewatchError(
            f"That takes {needed / 1e9:.1f} GB, and {out} has {free / 1e9:.1f} free. Record less."
        )
    meta = out / label / time.strftime("%Y%m%dT%H%M%SZ.sigmf-meta", time.gmtime())
    run = Run(radio, 0, time.time(), tuned.rate, tuned.freq)
    recorder = Recorder(meta, label, run, tuned.input_type)
    graph = Flowgraph(recorder, [recorder])
    graph.receive(tuned, tuned.block, duration, None)
    code = graph.run()
    recorder.close()
    if recorder.meter.samples:
        print(meta)
    if recorder.overflows:
        log.warning("The radio overflowed %d times. Use a faster disk.", recorder.overflows)
    if (share := recorder.meter.read()["clipping"]) > CLIPPED:
        log.warning("%.1f%% of the samples are clipped. Lower the gain.", 100 * share)
    raise typer.Exit(code)
