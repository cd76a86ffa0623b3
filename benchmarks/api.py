"""The Python API beside the command, on the same samples: python benchmarks/api.py

Each is a whole process on one core, start-up included, and they take turns. `feed` gets the file
as one mapped array, or read in pieces of so many samples. All print each record as JSON.
The reading is also timed alone, because small reads cost the caller more than large ones.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from machine import describe, write_busy_air

from dronewatch.frames.geometry import Geometry
from dronewatch.recordings.recording import CHUNK_SAMPLES

RUNS, RATE = 7, 20e6
SIZES = 0, CHUNK_SAMPLES, 4096  # whole, as `classify` reads, and small
PIECES = """
import json, sys, time, numpy
path, size = sys.argv[1], int(sys.argv[2])

def pieces():
    piece = numpy.empty(size, numpy.complex64)
    with open(path, "rb") as file:
        while count := file.readinto(piece.view(numpy.uint8)) // piece.itemsize:
            yield piece[:count]
"""
READ = f"""{PIECES}
began = time.perf_counter()
for samples in pieces():
    pass
print(time.perf_counter() - began)
"""
FEED = f"""{PIECES}
from dronewatch import Detector
detector = Detector(rate=20e6, freq=2.44e9)
for samples in pieces() if size else [numpy.memmap(path, numpy.complex64, "r")]:
    for record in detector.feed(samples):
        print(json.dumps(record.to_dict()))
"""


def seconds_of(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def seconds_reading(path: Path, size: int) -> float:
    return float(subprocess.check_output([sys.executable, "-c", READ, path, str(size)]))


def compare(path: Path, seconds: float) -> None:
    write_busy_air(path, Geometry(rate=RATE), round(seconds * RATE))
    lines = {"classify": ("-m", "dronewatch", "classify", path, "--rate=20e6", "--freq=2.44e9")}
    lines |= {f"feed, {size or 'whole'}": ("-c", FEED, path, size) for size in SIZES}
    runs = [
        {name: seconds_of(*line) for name, line in lines.items()}
        | {f"reading alone, {size}": seconds_reading(path, size) for size in SIZES if size}
        for _ in range(RUNS)
    ]
    for name in runs[0]:
        print(f"{seconds:g} s, {name}: {statistics.median(run[name] for run in runs):.2f} s")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(describe())
    with tempfile.TemporaryDirectory() as folder:
        for length in 0.2, 20:
            compare(Path(folder, "air.cf32"), length)
