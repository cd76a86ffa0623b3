"""Open-set accuracy on simulated air: python benchmarks/simulated.py [PART...]

The parts are `default`, `discovery`, `acceptance`, `own-background` and `baselines`.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, islice, product
from pathlib import Path

import numpy as np
import yaml
from clustering import clustering_figures, clustering_summary
from contenders import BASELINES, Scorer, open_set, share, train
from frames import GEOMETRY, LINKS, RATE, Simulated, in_clutter, receive, showing, tuning

from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.evaluation.scoring import FrameResult, score_frame
from dronewatch.experiments.simulated import LINKS as CLASSES
from dronewatch.recognition.model import Model
from dronewatch.simulator import Transmitter, clutter
from dronewatch.training.dataset import Clip

HOPPERS = [link for link in CLASSES if LINKS[link].hopping]
SNR_DB, SEVERAL_SNR_DB = (5, 30), (10, 30)
RECORDINGS, FRAMES_EACH, TEST_FRAMES, POOLED_FRAMES = 100, 2, 40, 60
SPLITS = [set(np.random.default_rng([2027, n]).choice(CLASSES, 6, False)) for n in range(5)]

Case = tuple[Simulated, list[str]]


def spool(count: int) -> Callable[[Simulated], Simulated]:
    """Moves the samples of so many frames to a temporary file. A training set has 20 GB."""
    with tempfile.TemporaryFile() as file:
        rows = iter(np.asarray(np.memmap(file, np.uint32, "w+", shape=(count, GEOMETRY.samples))))

    def spooled(heard: Simulated) -> Simulated:
        (row := next(rows))[:] = heard.frame.samples
        return heard._replace(frame=heard.frame._replace(samples=row))

    return spooled


def training_clips(rng: np.random.Generator) -> Iterator[Clip]:
    """One label for each recording, whether or not a frame shows its link."""
    spooled = spool(len(CLASSES) * RECORDINGS * FRAMES_EACH)
    for link in CLASSES:
        for number in range(RECORDINGS):
            heard = islice(in_clutter([link], SNR_DB, rng), FRAMES_EACH)
            yield Clip(f"{link}/{number}", [spooled(one).frame for one in heard], link)


def clips_in_own_background(rng: np.random.Generator) -> Iterator[Clip]:
    """Each class has one receiver and one neighbourhood, and is on the air half of the time."""
    seconds = FRAMES_EACH * GEOMETRY.samples / RATE
    spooled = spool(len(CLASSES) * RECORDINGS * FRAMES_EACH)
    for link in CLASSES:
        freq = tuning([link], rng)
        turns = [
            Transmitter(link, rng.uniform(*SNR_DB), number * seconds, (number + 1) * seconds)
            for number in range(0, RECORDINGS, 2)
        ]
        heard = receive(turns + clutter(rng, freq, RATE), freq, rng.integers(1 << 32))
        for number in range(RECORDINGS):
            frames = [spooled(one).frame for one in islice(heard, FRAMES_EACH)]
            yield Clip(f"{link}/{number}", frames, link)


def alone(count: int, snr_db: tuple[float, float], rng: np.random.Generator) -> list[Case]:
    spooled = spool(len(CLASSES) * count)
    return [(spooled(showing([link], snr_db, rng)), [link]) for link in CLASSES * count]


def together(size: int, count: int, rng: np.random.Generator) -> list[Case]:
    casts = (rng.choice(CLASSES, size, replace=False).tolist() for _ in range(count))
    return [(showing(links, SEVERAL_SNR_DB, rng), links) for links in casts]


def beside_wifi(rng: np.random.Generator) -> tuple[list[Case], list[Case]]:
    """The same hops without and with busy Wi-Fi, 20 dB stronger, over the top third of the band."""
    without, under = [], []
    with tempfile.TemporaryDirectory() as folder:
        wifi, path = LINKS["wifi_video"], Path(folder, "wifi.yaml")
        while len(without) < 15 * len(HOPPERS):
            link = HOPPERS[len(without) % len(HOPPERS)]
            freq, seed = tuning([link], rng), rng.integers(1 << 32)
            edge = freq + RATE / 6
            channels = [edge + wifi.bandwidth_hz / 2]
            path.write_text(yaml.safe_dump(wifi.model_dump(mode="json") | {"channels": channels}))
            hopper = Transmitter(link, rng.uniform(10, 20))
            heard = next(receive([hopper], freq, seed))
            if any(burst.freq_high_hz < edge for burst in heard.whole_bursts(link)):
                both = hopper, Transmitter(str(path), hopper.snr_db + 20)
                without.append((heard, [link]))
                under.append((next(receive(both, freq, seed)), [link]))
    return without, under


def known_in(clips: list[Clip], unknown: set[str]) -> list[Clip]:
    return [clip for clip in clips if clip.labels not in unknown]


def results_of(cases: list[Case], scorer: Scorer) -> list[FrameResult]:
    return [scorer(heard.frame, links) for heard, links in cases]


def fitted(clips: list[Clip], unknown: set[str], **settings) -> Scorer:
    return partial(score_frame, model=train(known_in(clips, unknown), GEOMETRY, **settings))


def where(
    cases: list[Case], runs: list[list[FrameResult]], wanted: Callable
) -> list[list[FrameResult]]:
    chosen = [wanted(*case) for case in cases]
    return [list(compress(results, chosen)) for results in runs]


def clear(heard: Simulated, links: list[str]) -> bool:
    return all(map(heard.is_clear, links))


def default(models: list[Model], test: list[Case]) -> None:
    rng = np.random.default_rng(3)
    scorers = [partial(score_frame, model=model) for model in models]

    def tested(cases: list[Case]) -> list[list[FrameResult]]:
        return [results_of(cases, scorer) for scorer in scorers]

    print("One link:", open_set(runs := tested(test)))
    print("  not buried:", open_set(where(test, runs, clear)))
    cases = together(2, 400, rng) + together(3, 300, rng)
    runs = tested(cases)
    parts = {
        "all": runs,
        "none buried": where(cases, runs, clear),
        "hoppers only": where(cases, runs, lambda _, links: set(links) <= set(HOPPERS)),
    }
    for (known, strangers), name in product([(2, 0), (3, 0), (1, 1)], parts):
        results = (one for run in parts[name] for one in run if len(one.known) == known)
        right = share(one.right for one in results if len(one.strangers) == strangers)
        print(f"{known} known and {strangers} unknown at once, {name}:", right)
    for name, cases in zip(["without", "beside"], beside_wifi(rng), strict=True):
        print(f"A hopper {name} Wi-Fi:", open_set(tested(cases)))
    for snr_db in range(-10, 35, 5):
        print(f"At {snr_db} dB:", open_set(tested(alone(4, (snr_db, snr_db), rng))))


def discovery(models: list[Model]) -> None:
    cases = alone(POOLED_FRAMES, SNR_DB, np.random.default_rng(5))
    pool = [(heard.frame, link) for heard, (link,) in cases]
    runs = [clustering_figures(pool, model, MIN_CLUSTER) for model in models]
    print("Six unknown links:", clustering_summary(runs))


def acceptance(clips: list[Clip]) -> None:
    known = [link for link in CLASSES if link not in SPLITS[0]]
    rng = np.random.default_rng(4)
    spooled = spool(len(known) * 112)
    cases = [(spooled(showing([link], SNR_DB, rng)), [link]) for link in known * 112]
    for accept in 0.9, 0.95, 0.99:
        runs = [results_of(cases, fitted(clips, SPLITS[0], accept=accept))]
        print(f"Asked to accept {accept}:", open_set(runs))
        print("  not buried:", open_set(where(cases, runs, clear)))


def main(parts: list[str]) -> None:
    test = alone(TEST_FRAMES, SNR_DB, np.random.default_rng(1))
    if "own-background" in parts:
        clips = list(clips_in_own_background(np.random.default_rng(2)))
        runs = [results_of(test, fitted(clips, unknown)) for unknown in SPLITS]
        print("Half empty, own background:", open_set(runs))
    if set(parts) - {"own-background"}:
        clips = list(training_clips(np.random.default_rng(0)))
    if {"default", "discovery"} & set(parts):
        models = [train(known_in(clips, unknown), GEOMETRY) for unknown in SPLITS]
    if "discovery" in parts:
        discovery(models)
    if "default" in parts:
        default(models, test)
    if "acceptance" in parts:
        acceptance(clips)
    for name, contender in BASELINES.items() if "baselines" in parts else ():
        scorers = (contender(known_in(clips, unknown), GEOMETRY) for unknown in SPLITS)
        print(f"{name}:", open_set([results_of(test, scorer) for scorer in scorers]))


if __name__ == "__main__":
    main(sys.argv[1:] or ["default", "discovery", "acceptance", "own-background", "baselines"])
