"""Simulated Wi-Fi, Bluetooth, ZigBee and ovens, for made-up emitters to be painted over."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch import simulator
from dronewatch.core.records import Origin
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.separation.floor import Power
from dronewatch.separation.views import NOBODY

RATE = 20e6
GEOMETRY = Geometry(rate=RATE)
# Senders are numbered from here, above any made-up emitter of a scene.
FIRST_SENDER = 16


class Background(NamedTuple):
    power: Power  # with its noise, whose mean is 1
    truth: NDArray[np.int8]  # each pixel's sender
    families: dict[int, str]  # of each sender


def draw_background(rng: Generator) -> Background:
    freq = rng.uniform(2.405e9, 2.478e9)
    transmitters = simulator.clutter(rng, freq, RATE)
    air = simulator.Air(transmitters, freq=freq, seed=int(rng.integers(1 << 32)))
    samples, bursts = air.read(GEOMETRY.samples)
    levels = next(Spectrogram(GEOMETRY).feed(samples))

    origin = Origin(None, GEOMETRY.rows, GEOMETRY.fft, 0, GEOMETRY.samples, 0.0, RATE, freq)
    truth = np.full(levels.shape, NOBODY, np.int8)
    senders: dict[str, int] = {}
    families = {}
    for burst in sorted(bursts, key=lambda burst: burst.snr_db):
        sender = senders.setdefault(burst.link, FIRST_SENDER + len(senders))
        families[sender] = burst.family
        truth[origin.pixels(burst)] = sender
    return Background(np.power(10, levels / 10, dtype=np.float32), truth, families)
