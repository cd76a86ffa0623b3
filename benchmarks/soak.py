"""Memory over a million small frames: python benchmarks/soak.py [FRAMES [PER_LINK]]

One frame in ten holds a made-up link, which changes now and then, so the site keeps learning and
fine-tuning. Each record goes to an MQTT broker, and every event to a TAK server, that never read.
"""

import logging
import re
import socket
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from gnuradio import dronewatch, gr
from gnuradio.dronewatch._sources import Source

from dronewatch.frames.framer import Run
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import STARTER, Model
from dronewatch.site import Site

GEOMETRY = Geometry(fft=32, average=2, rows=32, rate=1e5)
CHUNK_FRAMES, FRAMES_PER_LINK, READINGS = 100, 20_000, 10


def air(frames: int, per_link: int) -> Iterator[Run | np.ndarray]:
    rng, row = np.random.default_rng(0), GEOMETRY.fft * GEOMETRY.average
    yield Run("soak", 0, 1.8e9, GEOMETRY.rate, 2.44e9)
    for first in range(0, frames, CHUNK_FRAMES):
        design = np.random.default_rng(first // per_link)
        period, width = design.integers(4, 16), design.uniform(0.02, 0.3)
        lit = np.arange(GEOMETRY.samples) // row % period < design.integers(1, period)
        chunk = rng.standard_normal((CHUNK_FRAMES, 2 * GEOMETRY.samples), np.float32).view("c8")
        sweep = np.cumsum(width * (np.arange(GEOMETRY.samples) % 32 / 32 - 0.5) + 0.1)
        # In runs with pauses, so that events come and go.
        if first // CHUNK_FRAMES % 5 == 0:
            chunk[:50] += 10 * lit * np.exp(2j * np.pi * sweep)
        if first % (frames // READINGS) == 0:
            print(f"{first:>9} frames: {megabytes():.1f} MB", flush=True)
        yield chunk.ravel()


def megabytes(key: str = "VmRSS") -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{key}:\s*(\d+)", status)[1]) * 1024 / 1e6


def main(frames: int = 1_000_000, per_link: int = FRAMES_PER_LINK) -> None:
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as deaf:
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        replace(Model.load(STARTER), geometry=GEOMETRY).save(Path(folder, "model"))
        monitor = dronewatch.monitor(GEOMETRY.rate, 0, f"{folder}/model", f"{folder}/site")
        source, graph = Source(air(frames, per_link), 0), gr.top_block()
        sinks = {
            "detections": dronewatch.mqtt_sink(f"mqtt://{address}"),
            "events": dronewatch.tak_sink(f"tcp://{address}", "52,4"),
        }
        graph.connect(source, monitor)
        for port, sink in sinks.items():
            graph.msg_connect(monitor, port, sink, "in")
        graph.run()
        assert monitor.error is None
        site = Site(f"{folder}/site")
        print(f"{monitor.framer.meter.frames:>9} frames: {megabytes():.1f} MB")
        print(f"{site.discoveries.last_number} classes learned, {len(site.pool)} pooled")
        print(f"At most {megabytes('VmHWM'):.1f} MB at any moment")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
