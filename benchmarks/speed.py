"""Time our chain beside what a user would assemble, on one core: python benchmarks/speed.py

The air is simulated and busy, with one drone link and Wi-Fi in every frame. All contenders play it
from the same file, in turns, so that a busy machine slows them alike. It needs PyTorch once, to
export the paper's encoder; its weights are random, which changes nothing about its speed.

Last, a frame of crowded air is timed against a usual one. So is one of real LTE, at the starter's
rate, if DRONEWATCH_DATA names a folder with SigMF recordings in `air/lte`.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyfftw
from gnuradio import blocks, dronewatch, fft, gr
from machine import (
    BUILD,
    crowded_air,
    describe,
    model_for,
    recorded_air,
    write_busy_air,
    write_repeated,
)
from rich.console import Console
from rich.table import Table

from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import STARTER
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.storage import read_manifest

RUNS, SAMPLES = 7, 200 << 20
STOCK_BUFFER, OUR_BUFFER = 1 << 19, 1 << 19
PAPER_SIDE = 512
Chain = list[Any]


class Times(NamedTuple):
    wall: float
    cpu: float


def from_file(path: Path, vector: int, buffer: int) -> Any:
    source = blocks.file_source(gr.sizeof_gr_complex * vector, str(path))
    source.set_min_output_buffer(0, buffer // vector)
    return source


def ours(path: Path, geometry: Geometry, model: Path) -> Chain:
    return [from_file(path, 1, OUR_BUFFER), dronewatch.monitor(geometry.rate, 0, str(model))]


def our_framer(path: Path, geometry: Geometry, model: Path) -> Chain:
    framer = dronewatch.framer(geometry.rate, 0, str(model))
    return [from_file(path, 1, OUR_BUFFER), framer, blocks.null_sink(gr.sizeof_float)]


def stock_stft(path: Path, size: int, average: int) -> Chain:
    chain = [
        fft.fft_vcc(size, True, fft.window.hann(size), True),
        blocks.complex_to_mag_squared(size),
        blocks.integrate_ff(average, size),
        blocks.nlog10_ff(10, size),
    ]
    for block in chain:
        block.set_min_output_buffer(0, STOCK_BUFFER // size)
    return [from_file(path, size, STOCK_BUFFER), *chain]


def stock(path: Path, geometry: Geometry, _: Path) -> Chain:
    sink = blocks.null_sink(gr.sizeof_float * geometry.fft)
    return [*stock_stft(path, geometry.fft, geometry.average), sink]


class PaperSink(gr.sync_block):
    def __init__(self) -> None:
        super().__init__("paper", [(np.float32, PAPER_SIDE)], None)
        self.set_output_multiple(PAPER_SIDE)
        self.networks = Networks(b"", b"", paper_encoder(), b"")
        self.networks.embed(np.zeros((1, PAPER_SIDE, PAPER_SIDE), np.uint8))

    def work(self, inputs: list[np.ndarray], _: Any) -> int:
        frame = inputs[0][:PAPER_SIDE]
        self.networks.embed(((frame - frame.min()) * (255 / np.ptp(frame))).astype(np.uint8)[None])
        return PAPER_SIDE


def paper_encoder() -> bytes:
    if not (path := BUILD / "paper.onnx").exists():
        import torch

        from dronewatch.neural.export import to_onnx
        from dronewatch.neural.paper_encoder import PaperEncoder

        frames = torch.zeros(2, PAPER_SIDE, PAPER_SIDE, dtype=torch.uint8)
        network = PaperEncoder(PAPER_SIDE, PAPER_SIDE, compact=False).eval()
        path.write_bytes(to_onnx(network, frames, frames[:1]))
    return path.read_bytes()


def baseline(path: Path, geometry: Geometry, _: Path) -> Chain:
    """With frames as long as ours."""
    return [*stock_stft(path, PAPER_SIDE, geometry.samples // PAPER_SIDE**2), PaperSink()]


def timed(work: Callable[[], object]) -> Times:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Times(time.perf_counter() - wall, time.process_time() - cpu)


def run_flowgraph(build: Callable[..., Chain], *arguments: Any) -> Times:
    graph, chain = gr.top_block(), build(*arguments)
    graph.connect(*chain)
    return timed(graph.run)


def run_fftw(path: Path, geometry: Geometry, _: Path) -> Times:
    """On samples that are in the cache already."""
    batch = np.fromfile(path, np.complex64, 1 << 15).reshape(-1, geometry.fft)
    plan = pyfftw.FFTW(
        pyfftw.empty_aligned(batch.shape, "F"), pyfftw.empty_aligned(batch.shape, "F")
    )
    plan.input_array[:] = batch
    return timed(lambda: [plan.execute() for _ in range(path.stat().st_size // batch.nbytes)])


CONTENDERS = {
    "ours": partial(run_flowgraph, ours),
    "our framer": partial(run_flowgraph, our_framer),
    "stock": partial(run_flowgraph, stock),
    "baseline": partial(run_flowgraph, baseline),
    "limit": run_fftw,
}
RATIOS = ("our framer", "stock"), ("ours", "stock"), ("ours", "baseline")


def harder_air(geometry: Geometry, model: Path) -> dict[str, Iterator[np.ndarray]]:
    kinds = {"crowded air": crowded_air(geometry)}
    if model == STARTER and (data := os.environ.get("DRONEWATCH_DATA")):
        kinds["real LTE"] = recorded_air(geometry, Path(data, "air", "lte"))
    return kinds


def ratio_cells(pairs: list[tuple[Times, Times]]) -> list[str]:
    """The first time of each pair over the second, by each clock."""
    ratios = [sorted(over[clock] / under[clock] for over, under in pairs) for clock in range(2)]
    return [f"{statistics.median(its):.2f} ({its[0]:.2f} to {its[-1]:.2f})" for its in ratios]


def compare(rate: float) -> Table:
    model = model_for(rate)
    geometry = read_manifest(model).geometry
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "air.cf32")
        samples = write_busy_air(path, geometry, SAMPLES)
        runs = [
            {name: run(path, geometry, model) for name, run in CONTENDERS.items()}
            for _ in range(RUNS)
        ]
        harder, other_path, play = {}, Path(folder, "other.cf32"), CONTENDERS["ours"]
        for name, pieces in harder_air(geometry, model).items():
            write_repeated(other_path, pieces, samples)
            harder[name] = [
                (play(other_path, geometry, model), play(path, geometry, model))
                for _ in range(RUNS)
            ]
    table = Table(f"{rate / 1e6:g} MS/s model", "By wall time", "By CPU time")
    for name in CONTENDERS:
        medians = (statistics.median(run[name][clock] for run in runs) for clock in range(2))
        table.add_row(name, *(f"{samples / seconds / 1e6:.0f} MS/s" for seconds in medians))
    for one, other in RATIOS:
        table.add_row(f"{one} / {other}", *ratio_cells([(run[other], run[one]) for run in runs]))
    for name, pairs in harder.items():
        table.add_row(f"time of {name} / usual", *ratio_cells(pairs))
    return table


if __name__ == "__main__":
    core = min(os.sched_getaffinity(0))
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), {core})
    print(describe())
    for rate in map(float, sys.argv[1:] or ["20e6", "100e6"]):
        Console().print(compare(rate))
