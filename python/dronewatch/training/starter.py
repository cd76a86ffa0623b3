"""Make a model of the simulator's links: the starter, or one like it for another rate."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dronewatch import simulator
from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.progress import shown
from dronewatch.errors import DronewatchError
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recordings import Annotation
from dronewatch.training.assembly import train_model
from dronewatch.training.cache import open_cache
from dronewatch.training.dataset import Clip
from dronewatch.training.trainers.base import Pretrained, Settings

STARTER_RATE = 20e6
RATES = (1e6, 500e6)
PATIENCE = 12  # frames
AMBIENT_FRAMES = 50  # for each frame of a link
# Left out: the generic links stand for unknown ones, and the others fill 20 MHz without a pause.
UNNAMED = ("generic", "hdzero", "walksnail")
# A frame in which no burst shows this much of its width would teach only fragments.
WHOLE = 0.7


def _plan(rate: float, frames: int) -> list[simulator.Link | None]:
    """What each frame is to hold besides ambient traffic."""
    links = [
        link
        for link in simulator.load_links().values()
        if link.kind == "drone" and not link.family.startswith(UNNAMED)
        if rate >= STARTER_RATE or link.bandwidth_hz < WHOLE * rate
    ]
    planned: list[simulator.Link | None] = [None] * (AMBIENT_FRAMES * frames)
    for link in links:
        modes = sum(other.family == link.family for other in links)
        planned += [link] * (2 * frames if modes == 1 else frames)
    return planned


def _clips(links: list[simulator.Link | None], geometry: Geometry, rate: float) -> Iterator[Clip]:
    """One frame each, so that no two share a receiver, a channel or a neighbourhood."""
    rng = np.random.default_rng(1)
    for number, link in enumerate(shown(links, "Simulating")):
        low, high = link.bands[0] if link else (2.4e9, 2.483e9)
        freq = rng.uniform(low, high)
        while link and not link.fits(freq, rate):
            freq = rng.uniform(low, high)
        transmitters = [simulator.Transmitter(link.name, rng.uniform(5, 35))] if link else []
        if not link or rng.random() < 0.5:
            transmitters += simulator.clutter(rng, freq, rate)
        air = simulator.Air(transmitters, rate=rate, freq=freq, seed=int(rng.integers(1 << 32)))
        samples, bursts = air.read(geometry.samples)
        # A narrow radio seldom catches a hop.
        for _ in range(PATIENCE if link and rate < STARTER_RATE else 0):
            if not any(one.kind == "drone" for one in bursts):
                samples, bursts = air.read(geometry.samples)
        framer = Framer(geometry, Run(None, air.position - len(samples), 0.0, rate, freq))
        yield Clip(
            str(number), framer.feed(samples), _annotate(bursts, link) if link else BACKGROUND
        )


def _annotate(bursts: list[simulator.Burst], link: simulator.Link) -> list[Annotation]:
    notes = [
        Annotation(
            one.sample_start, one.sample_count, link.family, one.freq_low_hz, one.freq_high_hz
        )
        for one in bursts
        if one.kind == "drone"
    ]
    widths = (one.freq_high_hz - one.freq_low_hz for one in bursts if one.kind == "drone")
    return notes if max(widths, default=0) > WHOLE * link.bandwidth_hz else []


def train_on_simulation(rate: float, frames: int, networks: Networks) -> Model:
    """Not fine-tuned: other models start from this encoder, and must not inherit its links."""
    geometry = geometry_for(rate)
    with tempfile.TemporaryDirectory() as folder, open_cache(Path(folder, "w"), "") as cache:
        air, frozen = _clips(_plan(rate, frames), geometry, rate), Settings(steps=0)
        return train_model(air, geometry, Pretrained(networks), frozen, cache, "simulated air")


def geometry_for(rate: float) -> Geometry:
    """Rows as long as the starter's. More width goes half into more bins, and half into wider."""
    if not RATES[0] <= rate <= RATES[1]:
        raise DronewatchError(
            f"The simulated links suit {RATES[0] / 1e6:g}e6 to {RATES[1] / 1e6:g}e6 samples a"
            f" second, not {rate:g}. For that, train on your own recordings."
        )
    usual, ratio = Geometry(), rate / STARTER_RATE
    fft = round(usual.fft * 2 ** round(math.log2(ratio) / 2))
    return Geometry(fft=fft, average=round(usual.average * usual.fft * ratio / fft), rate=rate)
