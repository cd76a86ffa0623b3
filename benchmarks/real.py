"""Accuracy on real recordings: python benchmarks/real.py FOLDER

docs/benchmarks.md says what the folder holds.
"""

import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import signal
from scoring import labels, named, rejected, share

from dronewatch.defaults import ACCEPT, MIN_CLUSTER
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.reading import find_inputs, read_frames
from dronewatch.learning import learn
from dronewatch.model import STARTER, Model
from dronewatch.recordings import Hints, open_recording
from dronewatch.records import classify
from dronewatch.site import Site
from dronewatch.training.dataset import find_clips
from dronewatch.training.trainer import train_model

ISM_FRAME = {"fft": 128, "average": 1, "rows": 512}
SCENARIOS = {
    "A": "schrader_tpms tfa_twin_plus xc0324 efergy_e2 radiohead_ask fineoffset_wh1080",
    "B": "oregon_sl109h fixed_code_remote steelmate_tpms byron_db304 upm_wt450 owl_cm160",
    "C": "oil_watchman tfa_pool hyundai_remote silvercrest_remote acurite_606tx current_cost",
}
rng = np.random.default_rng(0)


def train(data: Path, sizes: dict[str, int], without: list[str]) -> Model:
    clips, geometry = find_clips(data / "train", sizes, Hints())
    kept = [clip for clip in clips if clip.labels not in without]
    return train_model(kept, geometry, Model.load(STARTER).networks, ACCEPT, data.name)


def samples_of(path: Path, hints: Hints | None = None) -> np.ndarray:
    recording = open_recording(str(path), hints or Hints())
    return np.concatenate([chunk.copy() for chunk in recording.chunks(recording.captures[0])])


def shifted(samples: np.ndarray, cycles: float) -> np.ndarray:
    return samples * np.exp(2j * np.pi * cycles * np.arange(len(samples)))


def frame_of(samples: np.ndarray, model: Model) -> Frame:
    return next(Framer(model.geometry, Run(None, 0, 0.0, model.geometry.rate, None)).feed(samples))


def read(path: Path, model: Model, retune: bool = False) -> Frame:
    if retune:
        return frame_of(shifted(samples_of(path), rng.uniform(-0.1, 0.1)), model)
    return next(read_frames(str(path), model.geometry, Hints()))


def open_set(data: Path, model: Model, unknown: list[str], retune: bool = False) -> str:
    known = [path for path in find_inputs(data / "test") if path.parent.name not in unknown]
    strange = [path for path in find_inputs(data) if path.parent.name in unknown]
    right = share(named(labels(read(one, model, retune), model), one.parent.name) for one in known)
    if not strange:
        return f"known right {right}"
    refused = share(rejected(labels(read(one, model, retune), model)) for one in strange)
    return f"known right {right}, unknown rejected {refused}"


def discovery(data: Path, model: Model, unknown: list[str]) -> str:
    """Learn from the left-out classes' training clips, with no labels, and test on their others."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        site = Site.open_or_start(Path(folder, "site"), Path(folder, "model"))
        for path in find_inputs(data / "train"):
            if path.parent.name in unknown:
                site.add(classify(read(path, model), model)[1])
        learned = learn(site, MIN_CLUSTER)
        model = Model.load(site.current)
    tests = [path for path in find_inputs(data / "test") if path.parent.name in unknown]
    heard = [(labels(read(path, model), model), path.parent.name) for path in tests]
    found = {new: dict(Counter(truth for names, truth in heard if new in names)) for new in learned}
    return f"{found} of {len(tests)} clips; then {open_set(data, model, unknown).split(',')[0]}"


def pairs(data: Path, model: Model) -> str:
    """Two devices, each moved to its own half of the band, among those named alone there."""
    placed: list[list[tuple[str, np.ndarray]]] = [[], []]
    for path, (side, place) in itertools.product(
        find_inputs(data / "test"), enumerate([-0.22, 0.22])
    ):
        samples = samples_of(path)
        spectrum = signal.welch(samples, nperseg=128, return_onesided=False, detrend=False)
        moved = shifted(samples, place - spectrum[0][spectrum[1].argmax()])
        if named(labels(frame_of(moved, model), model), path.parent.name):
            placed[side].append((path.parent.name, moved))
    marks = []
    while len(marks) < 200:
        (first, low), (second, high) = (side[rng.integers(len(side))] for side in placed)
        if first != second:
            marks.append(named(labels(frame_of(low + high, model), model), first, second))
    return f"both named {share(marks)}"


def in_noise(parts: list[np.ndarray], model: Model, snr_db: float) -> Frame:
    """The parts at random times in one frame of noise."""
    length = model.geometry.samples
    samples = rng.standard_normal(2 * length).view(complex) / np.sqrt(2)
    for slot, part in enumerate(parts):
        start = slot * length // len(parts) + rng.integers(length // len(parts) - len(part))
        samples[start : start + len(part)] += part / part.std() * 10 ** (snr_db / 20)
    return frame_of(samples, model)


def real_droneid(data: Path, model: Model) -> str:
    path = data / "droneid" / "mavic_air_2.sigmf-meta"
    recording, samples, marks = open_recording(str(path)), samples_of(path), []
    for note in recording.annotations[:3]:
        burst = samples[note.sample_start : note.sample_start + note.sample_count]
        spectrum = (
            np.abs(np.fft.fftshift(np.fft.fft(burst, 500 * 128))).reshape(500, -1).mean(axis=1)
        )
        centre = np.convolve(spectrum, np.ones(90), "same").argmax() / 500 - 0.5
        narrow = signal.resample_poly(shifted(burst, -centre), 2, 5)
        for snr_db in range(5, 25):
            frame = in_noise([shifted(narrow, rng.uniform(-0.2, 0.2))], model, snr_db)
            marks.append(named(labels(frame, model), "droneid"))
    return f"named {share(marks)}"


def real_wifi(data: Path, model: Model) -> str:
    found = []
    for path in sorted((data / "wifi").glob("*.dat")):
        samples = samples_of(path, Hints(20e6, format="cs16"))
        for pieces, snr_db in itertools.product((1, 2, 4), range(10, 35, 5)):
            found.append(labels(in_noise(np.array_split(samples, pieces), model, snr_db), model))
    return f"no name {share(map(named, found))}, no detection {share(not one for one in found)}"


def main(data: Path) -> None:
    ism, drones = data / "ism433", data / "drone4"
    model = train(ism, ISM_FRAME, [])
    print("ism433, all classes:", open_set(ism, model, []))
    print("ism433, two at once:", pairs(ism, model))
    for scenario, names in SCENARIOS.items():
        model = train(ism, ISM_FRAME, unknown := names.split())
        print(f"ism433 {scenario}:", open_set(ism, model, unknown))
        print(f"ism433 {scenario}, retuned:", open_set(ism, model, unknown, retune=True))
        print(f"ism433 {scenario}, discovered:", discovery(ism, model, unknown))
    for name in sorted(folder.name for folder in (drones / "train").iterdir()):
        print(f"drone4 without {name}:", open_set(drones, train(drones, {}, [name]), [name]))
    print("Starter, real DroneID:", real_droneid(data, Model.load(STARTER)))
    print("Starter, real Wi-Fi:", real_wifi(data, Model.load(STARTER)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
