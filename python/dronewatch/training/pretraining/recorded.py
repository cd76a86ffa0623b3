"""Emissions from the simulator's samples, which have the true look of each modulation.

They cost fifty times as much as painted ones, so a stock of them is made once and used often.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from dronewatch import simulator
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import Power
from dronewatch.simulator.emitter import Emitter
from dronewatch.simulator.made_up import draw_modulation
from dronewatch.simulator.receiver import Receiver
from dronewatch.training.pretraining.designs import log_uniform, maybe
from dronewatch.training.pretraining.emissions import Emission

RATE = 20e6
GEOMETRY = Geometry(rate=RATE)
_WINDOW = np.hanning(GEOMETRY.fft + 1)[:-1].astype(np.float32)
# A stored power is a byte, in steps of a third of a decibel.
_POWERS = np.float32(np.r_[0, 10 ** ((np.arange(1, 256) - 200) / 30)])


class Stored(NamedTuple):
    family: str
    steps: NDArray[np.uint8]
    edges: NDArray[np.float32]
    is_ambient: bool

    def emission(self, rng: Generator, seen: int) -> Emission:
        """At another moment, perhaps mirrored, and in a view of so many columns.

        A link moves little in time, to keep its beat.
        """
        rows, columns = self.steps.shape
        shift = rng.integers(rows if self.is_ambient else 12)
        steps, edges = np.roll(self.steps, shift, 0), np.roll(self.edges, shift, 0)
        if rng.random() < 0.5:
            steps, edges = steps[:, ::-1], columns - edges[:, ::-1]
        first = int(np.clip(edges[np.ptp(edges, axis=1).argmax()].mean(), 0, columns))
        first = int(np.clip(first - rng.integers(seen), 0, columns - seen))
        power = _POWERS.take(steps[:, first : first + seen])
        return Emission(power, edges - np.float32(first), 0.0, self.is_ambient)


def record(is_ambient: bool, seed: int) -> Stored:
    """One frame of one of the simulator's ambient links, or of a made-up link."""
    rng = np.random.default_rng([seed, is_ambient])
    while True:
        link, freq = _ambient_link(rng) if is_ambient else _made_up_link(rng)
        receiver = Receiver(freq, RATE, rng, None, 0)
        emitter = Emitter(simulator.Transmitter(link, 0), receiver, rng)
        if arrivals := list(emitter.arrivals(GEOMETRY.samples)):
            break
    samples = np.zeros(GEOMETRY.samples, np.complex64)
    for _, first, burst in arrivals:
        part = burst[max(-first, 0) : max(len(samples) - first, 0)]
        samples[max(first, 0) : max(first, 0) + len(part)] += part
    spectra = fft.fft(samples.reshape(GEOMETRY.rows, GEOMETRY.average, -1) * _WINDOW)
    power = fft.fftshift((spectra.real**2 + spectra.imag**2).mean(axis=1), 1)
    power /= receiver.noise_density * RATE * (_WINDOW @ _WINDOW)
    edges = _edges([one.burst for one in arrivals], link, freq, power)
    steps = (30 * np.log10(power + 1e-9) + 200.5).clip(0, 255).astype(np.uint8)
    return Stored(link.family, steps, edges, is_ambient)


def _edges(
    bursts: list[simulator.Burst], link: simulator.Link, freq: float, power: Power
) -> NDArray[np.float32]:
    rows, columns = power.shape
    edges, per_row = np.zeros((rows, 2), np.float32), GEOMETRY.samples // rows
    is_flat = link.packets[0].modulation.type in ("ofdm", "cellular")
    for burst in sorted(bursts, key=lambda one: one.sample_count):
        lit = slice(burst.sample_start // per_row, -(-burst.sample_stop // per_row))
        band = (np.array([burst.freq_low_hz, burst.freq_high_hz]) - freq) / RATE
        low, high = (band + 0.5) * columns + [0, 1]
        if not is_flat and len(power[lit]):
            # A nominal bandwidth is wider than what shows, so take what holds most of the power.
            first = max(int(low) - 1, 0)
            held = np.r_[0, power[lit, first : int(high) + 2].sum(axis=0).cumsum()]
            low, high = first + np.interp([0.02, 0.98], held / (held[-1] + 1e-9), range(len(held)))
        edges[lit] = low, high
    return edges


def _ambient_link(rng: Generator) -> tuple[simulator.Link, float]:
    """What is common, or most like a drone's link, is drawn most often."""
    links = [one for one in simulator.load_links().values() if one.kind == "ambient"]
    chances = np.array([0.08 + one.prevalence for one in links])
    link = links[rng.choice(len(links), p=chances / chances.sum())].drawn(rng)
    reach = (RATE + link.bandwidth_hz) / 2 * maybe(rng, 0.5, 0.95, 0.3)
    return link, rng.choice(link.centres_hz) + rng.uniform(-reach, reach)


def _made_up_link(rng: Generator) -> tuple[simulator.Link, float]:
    """A controller that hops, or video that stays on one channel."""
    freq, hops = 2.44e9, rng.random() < 0.58
    width = log_uniform(rng, 0.06e6, 8e6) if hops else rng.uniform(1e6, 20e6)
    modulation = _link_modulation(width, hops, rng)
    period = log_uniform(rng, 1e-3, 25e-3)
    duty = maybe(rng, 0.6, rng.uniform(0.1, 0.9), log_uniform(rng, 0.02, 0.9))
    shares = rng.dirichlet(np.full(rng.choice([1, 1, 1, 2, 3]), 3.0))
    packets = [
        {
            "modulation": modulation,
            "duration_s": float(np.clip(share * duty * period, 60e-6, 15e-3)),
            "gap_s": share * (1 - duty) * period * rng.uniform(0.2, 0.7),
            "far_end": number > 0 and bool(rng.random() < 0.4),
        }
        for number, share in enumerate(shares)
    ]
    rhythm = {"period_s": period + 2e-4, "chance": maybe(rng, 0.2, 0.7, 1), "packets": packets}
    if rng.random() < (0.05 if hops else 0.25):  # a beacon, of which a frame holds one burst
        beacon = {"modulation": modulation, "duration_s": log_uniform(rng, 0.2e-3, 4e-3)}
        rhythm = {"period_s": 0.5, "packets": [beacon]}
    if modulation["type"] == "fm_video" or (not hops and width < 17e6 and rng.random() < 0.1):
        field = rng.uniform(16e-3, 20e-3)
        rhythm = {"period_s": field, "packets": [{"modulation": modulation, "duration_s": field}]}
    span = maybe(rng, 0.7, 78e6, rng.uniform(5e6, 30e6)) if hops else max(RATE - width, 1e6)
    span = maybe(rng, 0.0 if hops else 0.25, RATE + width / 2, span)
    count = int(log_uniform(rng, 4, 80)) if hops else 1
    fields = {
        "channels": (freq + rng.uniform(-span / 2, span / 2, count)).tolist(),
        "hopping": {"every": int(rng.choice([1, 1, 1, 2, 4]))} if hops else None,
        "rhythms": [rhythm],
    }
    named = {"name": "made_up", "family": "made_up", "kind": "drone", "partly_seen": True}
    link = simulator.Link.model_validate(named | fields)
    return (link, freq) if link.fits(freq, RATE) else _made_up_link(rng)


def _link_modulation(width: float, hops: bool, rng: Generator) -> dict[str, Any]:
    if not hops and rng.random() < 0.2:
        line = rng.uniform(55e-6, 70e-6)
        picture = {"line_s": line, "active_s": 0.82 * line, "colour_hz": rng.uniform(2e6, 5e6)}
        return {"type": "fm_video", "swing_hz": log_uniform(rng, 2e6, 11e6), **picture}
    wanted = rng.choice(["ofdm", "fsk", "fsk", "lora", "ook", "psk"] if hops else ["ofdm"])
    wanted = "ofdm" if width > 3e6 else "fsk" if wanted == "ook" and width > 1e6 else wanted
    while (modulation := draw_modulation(width, rng)[0])["type"] != wanted:
        pass
    return modulation
