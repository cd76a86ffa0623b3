"""Time the whole chain on one core: python benchmarks/speed.py

The air is simulated and busy, with one drone link, Wi-Fi and Bluetooth. It is played from a file
through the real flowgraph, beside GNU Radio's own blocks doing the spectrogram alone.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gnuradio import blocks, dronewatch, fft, gr
from rich.console import Console
from rich.table import Table

from dronewatch.frames.geometry import Geometry
from dronewatch.simulator import Air, Transmitter

RATE, GEOMETRY = 20e6, Geometry()
FRAMES_PER_LINK, RUNS = 40, 9
LINKS = "ocusync_video_10mhz", "elrs_flrc_1000hz", "ocusync_control_mini4", "frsky_d16_fcc"
BUFFER_SAMPLES = 1 << 19


def whole_chain(path: Path) -> list[Any]:
    return [dronewatch.recording_source(str(path), RATE), dronewatch.monitor(RATE)]


def framer_alone(path: Path) -> list[Any]:
    source = dronewatch.recording_source(str(path), RATE)
    return [source, dronewatch.framer(RATE), blocks.null_sink(gr.sizeof_float)]


def stock_spectrogram(path: Path) -> list[Any]:
    size = GEOMETRY.fft
    chain = [
        blocks.file_source(gr.sizeof_gr_complex * size, str(path)),
        fft.fft_vcc(size, True, fft.window.hann(size), True),
        blocks.complex_to_mag_squared(size),
        blocks.integrate_ff(GEOMETRY.average, size),
        blocks.nlog10_ff(10, size),
    ]
    for block in chain:
        block.set_min_output_buffer(0, BUFFER_SAMPLES // size)
    return [*chain, blocks.null_sink(gr.sizeof_float * size)]


def seconds(build: Callable[[Path], list[Any]], path: Path) -> tuple[float, float]:
    graph, chain = gr.top_block(), build(path)
    graph.connect(*chain)
    wall, cpu = time.perf_counter(), time.process_time()
    graph.run()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    core = min(os.sched_getaffinity(0))
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), {core})
    samples = len(LINKS) * FRAMES_PER_LINK * GEOMETRY.samples
    table = Table("One core", "MS/s of wall time", "MS/s of CPU time", "Times real time")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "air.cf32")
        with path.open("wb") as file:
            for seed, link in enumerate(LINKS):
                air = Air(
                    [Transmitter(one) for one in (link, "wifi_n", "bluetooth_data")], seed=seed
                )
                for _ in range(FRAMES_PER_LINK):
                    air.read(GEOMETRY.samples)[0].tofile(file)
        for build in whole_chain, framer_alone, stock_spectrogram:
            runs = [seconds(build, path) for _ in range(RUNS)]
            wall, cpu = (samples / statistics.median(times) for times in zip(*runs, strict=True))
            name = build.__name__.replace("_", " ")
            table.add_row(name, f"{wall / 1e6:.0f}", f"{cpu / 1e6:.0f}", f"{wall / RATE:.1f}")
    Console().print(table)


if __name__ == "__main__":
    main()
