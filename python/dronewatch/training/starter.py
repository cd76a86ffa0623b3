"""Make a model of the simulator's links: the starter, or one like it for another rate."""

import itertools
import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dronewatch.core.parallel import in_parallel
from dronewatch.core.progress import shown
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.starter_bands import SIMULATED_AIR, STARTER_BANDS, limited
from dronewatch.simulator import Link, load_links
from dronewatch.training.assembly import train_model
from dronewatch.training.cache import open_cache
from dronewatch.training.dataset import Clip
from dronewatch.training.starter_air import WIDEST, simulate_clip
from dronewatch.training.trainers.base import Pretrained, Settings

STARTER_RATE = 20e6
RATES = (1e6, 500e6)
# In multiples of the frames that are asked for: of a family, by its modes; of all ambient traffic.
FAMILY_FRAMES, AMBIENT_FRAMES = (2, 4), 36
FLIGHTS = 2  # of each, because many are too faint to be heard
AT_ONCE = 20  # frames in a worker's job


def train_on_simulation(rate: float, frames: int, networks: Networks) -> Model:
    """Not fine-tuned: other models start from this encoder, and must not inherit its links."""
    geometry = geometry_for(rate)
    with tempfile.TemporaryDirectory() as folder, open_cache(Path(folder, "w"), "") as cache:
        air, frozen = _clips(_plan(rate, frames), geometry), Settings(steps=0, sure_labels=True)
        model = train_model(air, geometry, Pretrained(networks), frozen, cache, SIMULATED_AIR)
    return replace(model, classes=list(map(limited, model.classes)))


def _plan(rate: float, frames: int) -> list[Link | None]:
    """What each frame is to hold besides ambient traffic."""
    links = [
        link
        for link in load_links().values()
        if rate >= STARTER_RATE or link.bandwidth_hz < WIDEST * rate
    ]
    flights: list[Link] = []
    for family in STARTER_BANDS:
        modes = [link for link in links if link.family == family]
        count = frames * min(max(len(modes), FAMILY_FRAMES[0]), FAMILY_FRAMES[1])
        # In turn, so that every mode is in every fold.
        flights += itertools.islice(itertools.cycle(modes), max(count, len(modes)))
    return [*[None] * (AMBIENT_FRAMES * frames), *flights * FLIGHTS]


def _clips(planned: list[Link | None], geometry: Geometry) -> Iterator[Clip]:
    def job(first: int) -> Iterator[Clip]:
        for number, link in enumerate(planned[first : first + AT_ONCE], first):
            yield simulate_clip(number, link, geometry)

    firsts = range(0, len(planned), AT_ONCE)
    results = in_parallel([job(first) for first in firsts])
    for clips, _ in zip(results, shown(firsts, "Simulating"), strict=True):
        yield from clips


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
