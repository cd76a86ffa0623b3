"""What users wait for, at the usual size and ten times that: python benchmarks/scale.py [PART...]

The parts are `files`, `formats`, `air`, `classes`, `pool` and `training`. Each row is one command,
start-up included, with the peak memory of its largest process.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from dronewatch.core.arrays import Embeddings
from dronewatch.frames.reading import read_frames
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.recordings import Hints
from dronewatch.site import Site
from dronewatch.site import pool as pooling

HOPPERS = ["elrs_flrc_500hz", "elrs_2g4_500hz", "frsky_d8", "ocusync_control", "syma_x", "bayang"]
# A process starts with its parent's peak memory, so a small one stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss * 1024 / 1e6:.0f} MB")
"""


def run(title: str, *arguments: object) -> None:
    line = [sys.executable, "-c", MEASURE, sys.executable, "-m", "dronewatch", *map(str, arguments)]
    began, used = time.monotonic(), subprocess.check_output(line, text=True).strip()
    if title:
        print(f"{title}: {time.monotonic() - began:.1f} s, {used}", flush=True)


def simulate(name: str, seconds: float, links: list[str], *options: object, title: str = "") -> str:
    run(
        title,
        "simulate",
        name,
        f"--duration={seconds}",
        *(f"--link={one}" for one in links),
        *options,
    )
    return f"{name}.sigmf-meta"


def files() -> None:
    image = np.random.default_rng(0).gamma(8, size=(512, 256))
    image[::40, 100:110] *= 30
    np.save("one.npy", np.log(image).astype(np.float16))
    for count in 1000, 10_000:
        Path(str(count)).mkdir()
        for number in range(count):
            os.link("one.npy", f"{count}/{number}.npy")
        run(f"classify, {count} .npy files", "classify", count)
    for seconds in 2, 20:
        path = simulate(
            f"{seconds}s", seconds, [HOPPERS[0], "wifi_n"], title=f"simulate, {seconds} s"
        )
        for command in "classify", "watch":
            run(f"{command}, one file of {seconds} s", command, path)


def formats() -> None:
    meta = simulate("air", 4, [HOPPERS[0], "wifi_n"])
    values = np.fromfile("air.sigmf-data", np.float32)
    (values * 32767).astype(np.int16).tofile("air.cs16")
    (values * 127 + 128).astype(np.uint8).tofile("air.cu8")
    soundfile.write("air.wav", values.reshape(-1, 2), 20_000_000, "PCM_16")
    with tarfile.open("air.sigmf", "w") as archive:
        for name in meta, "air.sigmf-data":
            archive.add(name)
    for name in meta, "air.sigmf", "air.cs16", "air.cu8", "air.wav":
        run(f"watch, 4 s as {name}", "watch", name, "--rate=20e6")


def air() -> None:
    run("watch, 2 s of six links and clutter", "watch", simulate("crowd", 2, HOPPERS, "--clutter"))
    for rate in 100e6, 200e6:
        path = simulate(f"{rate / 1e6:g}", 1, [HOPPERS[0]], "--clutter", f"--rate={rate}")
        run(f"watch, 1 s at {rate / 1e6:g} MS/s with the starter", "watch", path)


def made_up(count: int, size: int, model: Model) -> list[Embeddings]:
    rng, shape = np.random.default_rng(0), (size, model.gate.dimensions)
    return [
        (rng.normal(0, 1, shape[1]) + rng.normal(0, 0.15, shape)).astype("f4") for _ in range(count)
    ]


def classes() -> None:
    path, model = simulate("two", 2, [HOPPERS[0], "wifi_n"]), Model.load(STARTER)
    for number, examples in enumerate(made_up(500, 100, model), 1):
        model = editing.added(
            model, LinkClass(label=f"link {number}", kind="drone"), examples, model.memory[0]
        )
        if number in (50, 500):
            model.save(Path(f"{number} classes"))
            run(
                f"watch, 2 s with {number} more classes", "watch", path, f"--model={number} classes"
            )


def stamped(view: np.ndarray, number: int) -> np.ndarray:
    """The pool keeps one of any two equal views."""
    copy = view.copy()
    copy[-1, :4] = np.array([number], np.int32).view(np.uint8)
    return copy


def pool() -> None:
    model, path = Model.load(STARTER), simulate("new", 0.6, ["generic_ladder_hopper"])
    real = [
        one
        for frame in read_frames(path, model.geometry, Hints())
        for one in analyse(frame, model).unknowns
    ]
    Site.open_or_start("small").add(real)
    run("learn, one link in 11 frames", "learn", "small", "--tune-seconds=0")
    pooling.CAP = 10**6

    def fill(name: str, groups: list[Embeddings], start: int = 0) -> None:
        site, embeddings = Site.open_or_start(name), np.concatenate(groups)
        for first in range(0, len(embeddings), 1000):
            site.add(
                real[0]._replace(embedding=one, frame=n, view=stamped(real[0].view, n))
                for n, one in enumerate(embeddings[first : first + 1000], start + first)
            )

    def pool_of(size: int) -> list[Embeddings]:
        return [*made_up(10, size // 20, model), *made_up(size // 2 + 10, 1, model)[10:]]

    fill("taught", [-one for one in made_up(20, 100, model)], 10_000)
    run("", "learn", "taught", "--tune-seconds=0")
    assert Site("taught").discoveries.last_number == 20
    fill("taught", pool_of(10_000))
    run("review, a pool of 10000 and 20 discovered classes", "review", "taught")
    for size in 10_000, 100_000:
        fill(name := f"pool of {size}", pool_of(size))
        if size == 10_000:
            run(f"review, a pool of {size}", "review", name)
        run(f"learn, a pool of {size}", "learn", name, "--tune-seconds=0")


def training() -> None:
    for seconds in 0.3, 3:
        for link in HOPPERS[:3]:
            Path(f"data {seconds}", link).mkdir(parents=True)
            for seed in range(3):
                simulate(
                    f"data {seconds}/{link}/{seed}", seconds, [link], "--clutter", f"--seed={seed}"
                )
        run(
            f"train, 9 recordings of {seconds} s",
            "train",
            f"data {seconds}",
            f"--out=m{seconds}",
            "--steps=0",
        )
        run(
            f"evaluate, 9 recordings of {seconds} s",
            "evaluate",
            f"data {seconds}",
            f"--model={STARTER}",
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["files", "formats", "air", "classes", "pool", "training"]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            globals()[part]()
