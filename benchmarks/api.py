"""The Python API beside the command, on the same samples: python benchmarks/api.py

Each is a whole process on one core, start-up included, and they take turns. `feed` gets the file
as one mapped array, or read in pieces of so many samples. All print each record as JSON.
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

RUNS, RATE = 7, 20e6
FEED = """
import json, sys, numpy
from dronewatch import Detector
detector, path, size = Detector(rate=20e6, freq=2.44e9), sys.argv[1], int(sys.argv[2])

def pieces():
    piece = numpy.empty(size, numpy.complex64)
    with open(path, "rb") as file:
        while count := file.readinto(piece.view(numpy.uint8)) // piece.itemsize:
            yield piece[:count]

for samples in pieces() if size else [numpy.memmap(path, numpy.complex64, "r")]:
    for record in detector.feed(samples):
        print(json.dumps(record.to_dict()))
"""


def seconds_of(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def compare(path: Path, seconds: float) -> None:
    write_busy_air(path, Geometry(rate=RATE), round(seconds * RATE))
    lines = {"classify": ("-m", "dronewatch", "classify", path, "--rate=20e6", "--freq=2.44e9")}
    lines |= {f"feed, {size or 'whole'}": ("-c", FEED, path, size) for size in (0, 1 << 17, 4096)}
    runs = [{name: seconds_of(*line) for name, line in lines.items()} for _ in range(RUNS)]
    for name in lines:
        print(f"{seconds:g} s, {name}: {statistics.median(run[name] for run in runs):.2f} s")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(describe())
    with tempfile.TemporaryDirectory() as folder:
        for length in 0.2, 20:
            compare(Path(folder, "air.cf32"), length)
