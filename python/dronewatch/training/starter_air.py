"""The frames that a starter is fitted on. No two share a receiver, a path or a neighbourhood."""

import math

import numpy as np
from numpy.random import Generator

from dronewatch.core.defaults import BACKGROUND
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import MIN_COLUMNS, Geometry
from dronewatch.recognition.starter_bands import STARTER_BANDS
from dronewatch.recordings import Annotation
from dronewatch.simulator import (
    HARSH,
    Air,
    Burst,
    Link,
    Transmitter,
    clutter,
    load_links,
    made_up_traffic,
)
from dronewatch.simulator.air import RATES
from dronewatch.simulator.catalogue import CLUTTER_SNR_DB
from dronewatch.training.dataset import Clip

SNR_DB, FAINT_DB = (3, 35), (-5, 5)
# Against all the noise of the view. A usual receiver starts to clip at about 40.
CLIPPING_DB = (38, 52)
# Shares of a link's frames.
HARSHLY, CLIPPED, CUT, IN_CLUTTER, WITH_UPLINK, FAINT = 0.3, 0.08, 0.25, 0.5, 0.3, 0.27
# A frame in which no burst shows this much of its width would teach only fragments.
LEAST_IN_VIEW = 0.45
# Shares of the ambient frames. The rest have one of the simulator's kinds, in its own band.
AT_2400, MADE_UP = 0.55, 0.05
BAND_2400 = (2.4e9, 2.483e9)
PATIENCE = 12  # frames
# This share of all frames is from a narrower radio, of down to this part of the rate.
NARROWER, NARROWEST = 0.16, 0.1
# A link is left out if it would fill more of such a view than this.
WIDEST = 0.7


def simulate_clip(number: int, link: Link | None, geometry: Geometry) -> Clip:
    """One frame of a link, or of ambient traffic alone. Its number is its seed."""
    assert geometry.rate is not None
    rate, rng = geometry.rate, np.random.default_rng([1, number])
    narrower = max(rate * NARROWEST ** rng.random(), rate * MIN_COLUMNS / geometry.fft, RATES[0])
    if rng.random() < NARROWER and not (link and link.bandwidth_hz > WIDEST * narrower):
        rate = narrower
    count, is_harsh = geometry.at(rate).samples, rng.random() < HARSHLY
    transmitters, freq = _flight(link, rate, is_harsh, rng) if link else _place(rate, rng)
    seed, impairments = int(rng.integers(1 << 32)), HARSH if is_harsh else True
    air = Air(transmitters, rate=rate, freq=freq, seed=seed, impairments=impairments)
    samples, bursts = air.read(count)
    # A narrow radio seldom catches a hop.
    for _ in range(PATIENCE if link and rate < (BAND_2400[1] - BAND_2400[0]) / 5 else 0):
        if not any(one.kind == "drone" for one in bursts):
            samples, bursts = air.read(count)
    framer = Framer(geometry, Run(None, air.position - len(samples), 0.0, rate, freq))
    return Clip(str(number), list(framer.feed(samples)), _annotate(bursts) if link else BACKGROUND)


def _flight(
    link: Link, rate: float, is_harsh: bool, rng: Generator
) -> tuple[list[Transmitter], float]:
    """A drone's link in any of its bands, and where the receiver is tuned."""
    link, freq = _tuned(link.drawn(rng), rate, rng.random() < CUT, rng)
    snr_db = rng.uniform(*FAINT_DB if rng.random() < FAINT else SNR_DB)
    if not is_harsh and rng.random() < CLIPPED / (1 - HARSHLY):  # a harsh one clips by itself
        snr_db = rng.uniform(*CLIPPING_DB) + 10 * math.log10(rate / link.bandwidth_hz)
    uplink_snr_db = rng.uniform(*SNR_DB) if link.uplink and rng.random() < WITH_UPLINK else None
    others = clutter(rng, freq, rate) if rng.random() < IN_CLUTTER else []
    return [Transmitter(link, snr_db, uplink_snr_db=uplink_snr_db), *others], freq


def _place(rate: float, rng: Generator) -> tuple[list[Transmitter], float]:
    """Ambient traffic, and where the receiver is tuned."""
    choice, freq = rng.random(), rng.uniform(*BAND_2400)
    if choice < AT_2400:
        return clutter(rng, freq, rate), freq
    if choice < AT_2400 + MADE_UP:
        return [made_up_traffic(rng, freq, rate)], freq
    kinds = [link for link in load_links().values() if link.kind == "ambient"]
    link, freq = _tuned(kinds[rng.integers(len(kinds))].drawn(rng), rate, rng.random() < CUT, rng)
    return [Transmitter(link, rng.uniform(*CLUTTER_SNR_DB)), *clutter(rng, freq, rate)], freq


def _tuned(link: Link, rate: float, is_cut: bool, rng: Generator) -> tuple[Link, float]:
    """A tuning that shows one of its channels. A link that does not hop is held to that one."""
    bands = [[one for one in link.centres_hz if low < one < high] for low, high in link.bands]
    centres = bands[rng.integers(len(bands))]
    centre, room = float(rng.choice(centres)), abs(rate - link.bandwidth_hz) / 2
    if link.hopping:
        return link, float(np.clip(centre + rng.uniform(-room, room), centres[0], centres[-1]))
    offset = room * rng.random()
    if is_cut:
        offset = rate / 2 + link.bandwidth_hz * (0.5 - rng.uniform(LEAST_IN_VIEW, 1))
    held = Link.model_validate(link.model_dump() | {"channels": [centre]})
    return held, centre + offset * rng.choice([-1, 1])


def _annotate(bursts: list[Burst]) -> list[Annotation]:
    shown = {one.family for one in bursts if one.share > LEAST_IN_VIEW} & STARTER_BANDS.keys()
    return [
        Annotation(
            one.sample_start, one.sample_count, one.family, one.freq_low_hz, one.freq_high_hz
        )
        for one in bursts
        if one.family in shown
    ]
