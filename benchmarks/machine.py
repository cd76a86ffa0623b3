"""What the speed benchmarks share: the machine, busy air, and a model for each rate."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from gnuradio import gr
from scipy import signal

from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recordings import open_recording
from dronewatch.simulator import Air, Transmitter, clutter
from dronewatch.training.starter import STARTER_RATE, train_on_simulation

BUILD = Path(__file__).parent.parent / "build" / "benchmarks"
BUILD.mkdir(parents=True, exist_ok=True)
LINKS = "ocusync_video_10mhz", "elrs_flrc_1000hz", "ocusync_control_mini4", "frsky_d16_fcc"


def describe() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{processor and processor[1]}, {os.cpu_count()} cores, GNU Radio {gr.version()}"


def model_for(rate: float) -> Path:
    """Made once, from few frames. Its examples are repeated to be as many as the starter's."""
    if rate == STARTER_RATE:
        return STARTER
    if not (folder := BUILD / f"{rate / 1e6:g}").exists():
        starter = Model.load(STARTER)
        model = train_on_simulation(rate, 3, starter.networks)
        times = len(starter.gate.examples) // len(model.gate.examples)
        gate = replace(
            model.gate,
            examples=model.gate.examples.repeat(times, 0),
            counts=model.gate.counts * times,
        )
        replace(model, gate=gate).save(folder)
    return folder


def write_busy_air(
    path: Path, geometry: Geometry, samples: int, links: tuple[str, ...] = LINKS
) -> int:
    """Each link in turn beside Wi-Fi, in whole frames. A .cs16 file gets int16 pairs."""
    frames = -(-samples // geometry.samples // len(links))
    with path.open("wb") as file:
        for seed, link in enumerate(links):
            air = Air([Transmitter(link), Transmitter("wifi_n")], rate=geometry.rate, seed=seed)
            for _ in range(frames):
                values = air.read(geometry.samples)[0].view(np.float32)
                ((values * 32767).astype(np.int16) if path.suffix == ".cs16" else values).tofile(
                    file
                )
    return len(links) * frames * geometry.samples


def crowded_air(geometry: Geometry, places: int = 8) -> Iterator[np.ndarray]:
    """Four frames at each place, with three of the links, Wi-Fi, and its own clutter."""
    for seed in range(places):
        rng = np.random.default_rng(seed)
        links = *rng.choice(LINKS, 3, replace=False), "wifi_n"
        heard = [*map(Transmitter, links), *clutter(rng, 2.44e9, geometry.rate)]
        yield Air(heard, rate=geometry.rate, seed=seed).read(4 * geometry.samples)[0]


def recorded_air(geometry: Geometry, folder: Path) -> Iterator[np.ndarray]:
    """The first frame of each SigMF recording, at the model's rate."""
    for path in sorted(folder.glob("*.sigmf-meta")):
        recording = open_recording(str(path))
        samples = np.concatenate([one.copy() for one in recording.chunks(recording.captures[0])])
        samples = samples[: round(geometry.samples * recording.rate / geometry.rate)]
        yield signal.resample(samples, geometry.samples).astype(np.complex64)


def write_repeated(path: Path, pieces: Iterable[np.ndarray], samples: int) -> None:
    with path.open("wb") as file:
        for piece in itertools.cycle(pieces):
            piece[:samples].tofile(file)
            if (samples := samples - len(piece)) <= 0:
                break
