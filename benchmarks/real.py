"""Accuracy on real recordings: python benchmarks/real.py FOLDER [PART...]

The parts are `ism433`, `drone4` and `baselines`. See docs/benchmarks.md.
"""

import itertools
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from contenders import BASELINES, Scorer, open_set, share, train
from incremental import clustering_figures, clustering_summary
from scipy import signal

from dronewatch.evaluation.scoring import FrameResult, score_frame
from dronewatch.evaluation.splits import Split, split_dataset
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.reading import read_frames
from dronewatch.recognition.model import Model
from dronewatch.recordings import Hints, open_recording
from dronewatch.training.dataset import open_clips
from dronewatch.training.labels import Labelled

ISM_FRAME = {"fft": 128, "average": 1, "rows": 512}
SCENARIOS = {
    "A": "schrader_tpms tfa_twin_plus xc0324 efergy_e2 radiohead_ask fineoffset_wh1080",
    "B": "oregon_sl109h fixed_code_remote steelmate_tpms byron_db304 upm_wt450 owl_cm160",
    "C": "oil_watchman tfa_pool hyundai_remote silvercrest_remote acurite_606tx current_cost",
}
SMALLEST_CLUSTER = 5  # half of the devices have too few clips for the usual 10
SEEDS = range(3)
rng = np.random.default_rng(0)


def samples_of(path: Path, hints: Hints | None = None) -> np.ndarray:
    recording = open_recording(str(path), hints or Hints())
    return np.concatenate([chunk.copy() for chunk in recording.chunks(recording.captures[0])])


def shifted(samples: np.ndarray, cycles: float) -> np.ndarray:
    return samples * np.exp(2j * np.pi * cycles * np.arange(len(samples)))


def frame_of(samples: np.ndarray, geometry: Geometry) -> Frame:
    return next(Framer(geometry, Run(None, 0, 0.0, geometry.rate, None)).feed(samples))


def read(path: Path, geometry: Geometry, retune: bool = False) -> Frame:
    if retune:
        return frame_of(shifted(samples_of(path), rng.uniform(-0.1, 0.1)), geometry)
    return next(read_frames(str(path), geometry, Hints()))


def test(
    items: list[Labelled], geometry: Geometry, scorer: Scorer, retune: bool
) -> list[FrameResult]:
    return [scorer(read(path, geometry, retune), [label]) for path, label in items]


def splits(data: Path) -> list[Split]:
    if data.name == "ism433":
        return [split_dataset(data, Hints(), names.split(), 0) for names in SCENARIOS.values()]
    return [split_dataset(data, Hints(), [one.name], 0) for one in sorted(data.glob("train/*"))]


def forms(data: Path) -> tuple[dict[str, int], dict[str, bool]]:
    """The frame's size, and whether each form of the test is retuned."""
    if data.name == "ism433":
        return ISM_FRAME, {"as recorded": False, "retuned": True}
    return {}, {"as recorded": False}


def default(data: Path) -> None:
    (sizes, retunings), runs, both_named, clustered = forms(data), defaultdict(list), [], []
    for seed, split in itertools.product(SEEDS, splits(data)):
        model = train(*open_clips(split.train, sizes, Hints()), seed=seed)
        for form, retune in retunings.items():
            runs[form].append(
                test(split.test, model.geometry, partial(score_frame, model=model), retune)
            )
        if data.name == "ism433":
            both_named += pairs(split.test, model)
            if seed == 0:
                frames = [(read(path, model.geometry), label) for path, label in split.test]
                clustered.append(clustering_figures(frames, model, SMALLEST_CLUSTER))
    for form, results in runs.items():
        print(f"{data.name}, {form}:", open_set(results))
    if both_named:
        print("ism433, two at once: both named", share(both_named))
        print("ism433, six unknown devices:", clustering_summary(clustered))


def baselines(data: Path) -> None:
    (sizes, retunings), runs = forms(data), defaultdict(list)
    for (name, contender), split in itertools.product(BASELINES.items(), splits(data)):
        clips, geometry = open_clips(split.train, sizes, Hints(), retune=False)
        scorer = contender(clips, geometry)
        for form, retune in retunings.items():
            runs[name, form].append(test(split.test, geometry, scorer, retune))
    for (name, form), results in runs.items():
        print(f"{data.name}, {form}, {name}:", open_set(results))


def pairs(items: list[Labelled], model: Model) -> list[bool]:
    """Two devices, each moved to its own half of the band, among those named alone there."""
    placed: list[list[tuple[str, np.ndarray]]] = [[], []]
    for (path, label), (side, place) in itertools.product(items, enumerate([-0.22, 0.22])):
        samples = samples_of(path)
        spectrum = signal.welch(samples, nperseg=128, return_onesided=False, detrend=False)
        moved = shifted(samples, place - spectrum[0][spectrum[1].argmax()])
        if score_frame(frame_of(moved, model.geometry), [label], model).named == {label}:
            placed[side].append((label, moved))
    passes = []
    while len(passes) < 100:
        (first, low), (second, high) = (side[rng.integers(len(side))] for side in placed)
        if first != second:
            passes.append(
                score_frame(frame_of(low + high, model.geometry), [first, second], model).right
            )
    return passes


def main(data: Path, parts: list[str]) -> None:
    for name in "ism433", "drone4":
        if name in parts:
            default(data / name)
        if "baselines" in parts:
            baselines(data / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["ism433", "drone4", "baselines"])
