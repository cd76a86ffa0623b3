"""Accuracy on real recordings: python benchmarks/real.py FOLDER [PART...]

The parts are `ism433`, `drone4` and `baselines`. See docs/benchmarks.md.
"""

import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mode

import numpy as np
from clustering import clustering_figures, clustering_summary, site_of
from contenders import BASELINES, Scorer, open_set, share, train
from scipy import signal

from dronewatch.discovery.new_classes import discover
from dronewatch.evaluation.scoring import FrameResult, score_frame
from dronewatch.evaluation.splits import Split, split_dataset
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.reading import read_frames
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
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
TWINS = {"tfa_twin_plus": "oregon_sl109h"}
FEW, DRAWS, DC_OFFSET = 8, 3, 0.05 + 0.05j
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


def twins_joined(result: FrameResult, model: Model) -> FrameResult:
    """Either twin's name counts as the other's, so a left-out twin's clips count as known."""

    def joined(labels: Iterable[str]) -> frozenset[str]:
        return frozenset(TWINS.get(one, one) for one in labels)

    present = joined(result.known | result.strangers)
    known = present & joined(one.label for one in model.classes)
    return replace(result, known=known, strangers=present - known, named=joined(result.named))


def drone4(data: Path) -> None:
    runs = []
    for split in splits(data):
        model = train(*open_clips(split.train, {}, Hints()))
        runs.append(test(split.test, model.geometry, partial(score_frame, model=model), False))
    print("drone4:", open_set(runs))


def ism433(data: Path) -> None:
    runs, shares, clustered, counts = defaultdict(list), defaultdict(list), [], Counter()
    for split in splits(data):
        model = train(*open_clips(split.train, ISM_FRAME, Hints()))
        scorer, geometry = partial(score_frame, model=model), model.geometry
        frames = [(read(path, geometry), label) for path, label in split.test]
        recorded = [scorer(frame, [label]) for frame, label in frames]
        retuned = [one for _ in range(DRAWS) for one in test(split.test, geometry, scorer, True)]
        blind = [scorer(frame._replace(samples=None), [label]) for frame, label in frames]
        for form, results in ("as recorded", recorded), ("retuned", retuned), ("no I/Q", blind):
            runs[form].append(results)
            runs[f"{form}, twins joined"].append([twins_joined(one, model) for one in results])
        for (path, label), before in zip(split.test, recorded, strict=True):
            after = scorer(frame_of(samples_of(path) + DC_OFFSET, geometry), [label])
            same = (after.named, after.any_unknown) == (before.named, before.any_unknown)
            shares["a DC offset: the same answer"].append(same)
        for _ in range(DRAWS):
            shares["two at once: both named"] += pairs(split.test, model)

        known = {TWINS.get(one.label, one.label) for one in model.classes}
        strangers = defaultdict(list)
        for frame, label in frames:
            if TWINS.get(label, label) not in known:
                strangers[label].append(frame)
        joined = [(frame, TWINS.get(label, label)) for frame, label in frames]
        clustered.append(clustering_figures(joined, model, SMALLEST_CLUSTER))
        shares["discovered from `train/`: `test/` named"] += later_clips(strangers, model)
        counts.update(len(learned(some[:FEW], model)[0]) for some in strangers.values())
    for form, results in runs.items():
        print(f"ism433, {form}:", open_set(results))
    for title, passes in shares.items():
        print(f"ism433, {title}", share(passes))
    print("ism433, unknown devices, twins joined:", clustering_summary(clustered))
    print(f"ism433, classes from {FEW} clips of one device, and for how many:", dict(counts))


def learned(frames: list[Frame], model: Model) -> tuple[list[str], Model]:
    with site_of(model) as site:
        site.add(one for frame in frames for one in analyse(frame, model).unknowns)
        return [one.label for one in discover(site, SMALLEST_CLUSTER)], site.model()


def later_clips(strangers: dict[str, list[Frame]], model: Model) -> list[bool]:
    """A new class stands for the device that it names most often in the clips that it came from."""
    clips = [(frame, label) for label, frames in strangers.items() for frame in frames]
    earlier = [one for one in clips if Path(one[0].origin.source).parts[-3] == "train"]
    later = [one for one in clips if Path(one[0].origin.source).parts[-3] == "test"]
    new, model = learned([frame for frame, _ in earlier], model)
    votes = defaultdict(list)
    for frame, label in earlier:
        for name in score_frame(frame, [], model).named.intersection(new):
            votes[name].append(label)
    meanings = {name: mode(labels) for name, labels in votes.items()}
    return [
        {meanings.get(name) for name in score_frame(frame, [], model).named} == {label}
        for frame, label in later
    ]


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
    for name, measure in ("ism433", ism433), ("drone4", drone4):
        if name in parts:
            measure(data / name)
        if "baselines" in parts:
            baselines(data / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["ism433", "drone4", "baselines"])
