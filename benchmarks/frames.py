"""Simulated frames at 20 MS/s, with the truth about them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dronewatch.experiments.simulated import shows
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.simulator import Air, Burst, Transmitter, clutter, load_links

RATE = 20e6
GEOMETRY = Geometry(rate=RATE)
LINKS = load_links()


class Simulated(NamedTuple):
    frame: Frame
    bursts: list[Burst]

    def whole_bursts(self, link: str) -> list[Burst]:
        """Those that are mostly in view. They may still lie under something stronger."""
        first, count = self.frame.origin.sample_start, self.frame.origin.sample_count
        return [one for one in self.bursts if one.link == link and shows(one, first, count)]

    def is_clear(self, link: str) -> bool:
        """Whether one of its whole bursts has at least half of its time free of stronger ones."""
        for burst in self.whole_bursts(link):
            free = np.ones(burst.sample_count // GEOMETRY.fft + 1, bool)
            middle = (burst.freq_low_hz + burst.freq_high_hz) / 2
            for other in self.bursts:
                if other.snr_db > burst.snr_db and other.freq_low_hz < middle < other.freq_high_hz:
                    ends = np.array([other.sample_start, other.sample_stop]) - burst.sample_start
                    free[slice(*np.maximum(ends, 0) // GEOMETRY.fft)] = False
            if free.mean() >= 0.5:
                return True
        return False


def receive(
    transmitters: Sequence[Transmitter], freq: float, seed: int, rate: float = RATE
) -> Iterator[Simulated]:
    air = Air(transmitters, rate=rate, freq=freq, seed=int(seed))
    framer = Framer(GEOMETRY, Run("simulated", 0, 0.0, rate, freq))
    while True:
        samples, bursts = air.read(framer.geometry.samples)
        yield Simulated(next(framer.feed(samples)), bursts)


def tuning(links: Sequence[str], rng: Generator) -> float:
    """Somewhere in the 2.4 GHz band where all of them have a channel."""
    while True:
        freq = rng.uniform(2.415e9, 2.465e9)
        if all(LINKS[link].fits(freq, RATE) for link in links):
            return freq


def in_clutter(
    links: Sequence[str], snr_db: tuple[float, float], rng: Generator, rate: float = RATE
) -> Iterator[Simulated]:
    """One recording, with its own tuning, receiver, channel and ambient traffic."""
    freq = tuning(links, rng)
    transmitters = [Transmitter(link, rng.uniform(*snr_db)) for link in links]
    return receive(transmitters + clutter(rng, freq, rate), freq, rng.integers(1 << 32), rate)


def showing(
    links: Sequence[str], snr_db: tuple[float, float], rng: Generator, rate: float = RATE
) -> Simulated:
    """A frame of a new recording, in which each link has a burst in view."""
    while True:
        heard = next(in_clutter(links, snr_db, rng, rate))
        if all(map(heard.whole_bursts, links)):
            return heard
