"""Accuracy on simulated pictures, as published data sets come: python benchmarks/pictures.py"""

import tempfile
from pathlib import Path

import numpy as np
from contenders import open_set, train

from dronewatch.evaluation.scoring import score_clips
from dronewatch.recordings import Hints
from dronewatch.simulator import Air, Transmitter, clutter
from dronewatch.training.dataset import clips_for, open_clips
from dronewatch.training.labels import find_labelled
from dronewatch.training.pretraining.impairments import compressed

CLASSES = """
    elrs_2g4_150hz elrs_2g4_500hz elrs_flrc_500hz flysky_afhds2a frsky_d16_eu futaba_sfhss
    graupner_hott spektrum_dsmx ocusync_control ocusync_video_10mhz
""".split()  # noqa: SIM905
FREQ, RATE, SAMPLES = 2.44e9, 100e6, 10_000_000
FFT, SIDE, QUALITY = 1024, 256, 75
SNR_DB = (10, 30)
FRAMES = {"train": 25, "test": 30}


def picture(link: str, rng: np.random.Generator) -> np.ndarray:
    """Of a new recording: every 38th FFT, and every fourth of its bins."""
    transmitters = [Transmitter(link, rng.uniform(*SNR_DB)), *clutter(rng, FREQ, RATE)]
    samples = Air(transmitters, rate=RATE, seed=int(rng.integers(1 << 32))).read(SAMPLES)[0]
    starts = np.linspace(0, SAMPLES - FFT, SIDE).astype(int)
    spectra = np.fft.fft(samples[starts[:, None] + np.arange(FFT)] * np.hamming(FFT))
    return compressed(np.log(np.abs(np.fft.fftshift(spectra, 1)[:, :: FFT // SIDE])), QUALITY)


def main(folder: Path) -> None:
    rng, runs = np.random.default_rng(2027), []
    for part, count in FRAMES.items():
        for link in CLASSES:
            (folder / part / link).mkdir(parents=True)
            for number in range(count):
                np.save(folder / part / link / f"{number}.npy", picture(link, rng))
    training, test = (find_labelled(folder / part, Hints()) for part in FRAMES)
    for _ in range(5):
        unknown = rng.choice(CLASSES, 3, replace=False)
        model = train(
            *open_clips([one for one in training if one.labels not in unknown], {}, Hints())
        )
        runs.append(list(score_clips(clips_for(test, model.geometry, Hints()), model)))
    print("7 known, 3 unknown:", open_set(runs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
