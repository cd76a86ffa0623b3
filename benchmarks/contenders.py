"""The methods that the accuracy benchmarks compare, and how their results are printed."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from dronewatch.core.defaults import ACCEPT
from dronewatch.evaluation.metrics import summarise
from dronewatch.evaluation.scoring import FrameResult, score_frame
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.recipes import PAPER_COMPACT
from dronewatch.training.assembly import train_model
from dronewatch.training.cache import open_cache
from dronewatch.training.dataset import Clip
from dronewatch.training.trainers.base import Pretrained, Settings

Scorer = Callable[[Frame, Iterable[str]], FrameResult]
BASE = Model.load(STARTER)


def train(clips: Sequence[Clip], geometry: Geometry, **settings) -> Model:
    with tempfile.TemporaryDirectory() as folder, open_cache(Path(folder, "w"), "") as cache:
        return train_model(
            clips,
            geometry,
            Pretrained(BASE.networks, BASE.is_ambient),
            Settings(**settings),
            cache,
            "a test",
        )


def paper_baseline(clips: Sequence[Clip], geometry: Geometry) -> Scorer:
    model = train(clips, geometry, recipe=PAPER_COMPACT)
    return partial(score_frame, model=model)


def svm_baseline(clips: Sequence[Clip], geometry: Geometry) -> Scorer:
    """On the frame's mean spectrum. It rejects the margins that held-out frames rarely fall to."""

    def spectrum(frame: Frame) -> np.ndarray:
        return np.log((10 ** (frame.levels / 10)).mean(axis=0))

    pairs = [(spectrum(frame), clip.labels) for clip in clips for frame in clip.frames]
    spectra, labels = zip(*pairs, strict=True)
    svm = make_pipeline(StandardScaler(), SVC(C=10, class_weight="balanced"))
    held_out = cross_val_predict(svm, spectra, labels, method="decision_function")
    threshold = np.quantile(held_out.max(axis=1), 1 - ACCEPT)
    svm.fit(spectra, labels)

    def scorer(frame: Frame, links: Iterable[str]) -> FrameResult:
        margins, present = svm.decision_function([spectrum(frame)])[0], frozenset(links)
        named = frozenset([svm.classes_[margins.argmax()]] if margins.max() >= threshold else [])
        known = present & set(labels)
        return FrameResult(known, present - known, named, not named, -margins.max(), None)

    return scorer


BASELINES = {"paper-compact": paper_baseline, "spectrum + SVM": svm_baseline}


def open_set(runs: Sequence[Sequence[FrameResult]]) -> str:
    """The mean over some splits or seeds, and then each."""
    figures = [summarise(results) for results in runs]
    keys = [
        key
        for key in ("known_right", "tur", "tkr", "auroc")
        if getattr(figures[0], key) is not None
    ]
    means = ", ".join(f"{key} {fmean(getattr(one, key) for one in figures):.3f}" for key in keys)
    each = " ".join(f"{one.known_right:.3f}/{one.tur or 0:.3f}" for one in figures)
    return f"{means} ({each}; {sum(map(len, runs))} frames)"


def share(passes: Iterable[bool]) -> str:
    listed = list(passes)
    return f"{fmean(listed):.3f} of {len(listed)}"
