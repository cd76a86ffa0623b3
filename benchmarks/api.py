"""The Python API beside the command, on the same samples: python benchmarks/api.py

Each is a whole process on one core, start-up included, and they take turns. `feed` gets the file
as one mapped array, or read in pieces of so many samples. All print each record as JSON.
The time that the caller spends reading is part of each figure, and is also given apart.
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
FEED = """
import json, sys, numpy
from time import perf_counter
from dronewatch import Detector
detector, path, size = Detector(rate=20e6, freq=2.44e9), sys.argv[1], int(sys.argv[2])

def pieces():
    piece, reading = numpy.empty(size, numpy.complex64), 0
    with open(path, "rb") as file:
        began = perf_counter()
        while count := file.readinto(piece.view(numpy.uint8)) // piece.itemsize:
            samples = piece[:count]
            reading += perf_counter() - began
            yield samples
            began = perf_counter()
    print(reading, file=sys.stderr)

for samples in pieces() if size else [numpy.memmap(path, numpy.complex64, "r")]:
    for record in detector.feed(samples):
        print(json.dumps(record.to_dict()))
"""


def seconds_of(*arguments: object) -> tuple[float, float]:
    """In all, and of the caller's reading."""
    command, began = [sys.executable, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - began, float(done.stderr or 0)


def compare(path: Path, seconds: float) -> None:
    write_busy_air(path, Geometry(rate=RATE), round(seconds * RATE))
    lines = {"classify": ("-m", "dronewatch", "classify", path, "--rate=20e6", "--freq=2.44e9")}
    lines |= {f"feed, {size or 'whole'}": ("-c", FEED, path, size) for size in SIZES}
    runs = [{name: seconds_of(*line) for name, line in lines.items()} for _ in range(RUNS)]
    for name in lines:
        total, reading = map(statistics.median, zip(*(run[name] for run in runs), strict=True))
        apart = f", of which reading {reading:.2f} s" if reading else ""
        print(f"{seconds:g} s, {name}: {total:.2f} s{apart}")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(describe())
    with tempfile.TemporaryDirectory() as folder:
        for length in 0.2, 20:
            compare(Path(folder, "air.cf32"), length)
