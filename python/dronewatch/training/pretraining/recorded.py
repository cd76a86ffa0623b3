"""Emissions from the simulator's samples, which have the true look of each modulation.

They cost far more than painted ones, so a stock of them is made once and used often.
"""

from typing import Any, Literal, NamedTuple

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

GEOMETRY = Geometry(rate=20e6)
PICTURE_SIDE, PICTURE_FFT = 256, 1024
NARROW = 2.5  # columns
TAKES = 3  # of a made-up link, so that the encoder can be asked whether two are the same
# A stored power is a byte, in steps of a third of a decibel.
_POWERS = np.float32(np.r_[0, 10 ** ((np.arange(1, 256) - 200) / 30)])

# The starter's frame, or a picture of a whole band whose pixels are single points or means.
Form = Literal["frame", "sampled", "averaged"]


class Grid(NamedTuple):
    """How samples become pixels."""

    rate: float
    rows: int
    step: int  # samples from row to row
    looks: int  # FFTs in a row
    fft: int
    bins: int  # from column to column
    bins_averaged: int


class Take(NamedTuple):
    steps: NDArray[np.uint8]
    edges: NDArray[np.float32]


class Recorded(NamedTuple):
    family: str
    form: Form
    is_ambient: bool
    takes: list[Take]

    def emission(self, rng: Generator, seen: int, mirror: bool) -> Emission:
        """At another moment, and in a view of so many columns.

        A link moves little in time, to keep its beat.
        """
        steps, edges = self.takes[rng.integers(len(self.takes))]
        rows, columns = steps.shape
        shift = rng.integers(rows if self.is_ambient else 12)
        steps, edges = np.roll(steps, shift, 0), np.roll(edges, shift, 0)
        if mirror:
            steps, edges = steps[:, ::-1], columns - edges[:, ::-1]
        first = int(np.clip(edges[np.ptp(edges, axis=1).argmax()].mean(), 0, columns))
        first = int(np.clip(first - rng.integers(seen), 0, columns - seen))
        power = _POWERS.take(steps[:, first : first + seen])
        return Emission(power, edges - np.float32(first), 0.0, self.is_ambient)


def record(form: Form, is_ambient: bool, seed: int) -> Recorded:
    """One of the simulator's ambient links, or a made-up link."""
    rng = np.random.default_rng([seed, is_ambient, *form.encode()])
    grid = _draw_grid(form, rng)
    while True:
        link, freq = (_ambient_link if is_ambient else _made_up_link)(rng, grid.rate)
        tries = (_take(link, freq, grid, rng) for _ in range(1 if is_ambient else TAKES))
        if takes := [one for one in tries if one]:
            return Recorded(link.family, form, is_ambient, takes)


def _draw_grid(form: Form, rng: Generator) -> Grid:
    if form == "frame":
        rate, size, average = 20e6, GEOMETRY.fft, GEOMETRY.average
        return Grid(rate, GEOMETRY.rows, size * average, average, size, 1, 1)
    rate = maybe(rng, 0.6, 100e6, rng.uniform(50e6, 125e6))
    step = round(rate * maybe(rng, 0.4, 0.1, log_uniform(rng, 0.025, 0.12)) / PICTURE_SIDE)
    bins = PICTURE_FFT // PICTURE_SIDE
    looks, averaged = (1, 1) if form == "sampled" else (int(rng.choice([1, 2, 4])), bins)
    return Grid(rate, PICTURE_SIDE, step, looks, PICTURE_FFT, bins, averaged)


def _take(link: simulator.Link, freq: float, grid: Grid, rng: Generator) -> Take | None:
    receiver = Receiver(freq, grid.rate, rng, None, 0)
    emitter = Emitter(simulator.Transmitter(link, 0), receiver, rng)
    lines, bursts = np.zeros((grid.rows, grid.looks * grid.fft), np.complex64), []
    for burst, first, samples in emitter.arrivals(grid.rows * grid.step):
        bursts.append(burst)
        last = min((first + len(samples)) // grid.step, grid.rows - 1)
        for row in range(max(first // grid.step, 0), last + 1):
            start = row * grid.step - first
            part = samples[max(start, 0) : max(start + lines.shape[1], 0)]
            lines[row, max(-start, 0) :][: len(part)] += part
    if not lines.any():
        return None
    window = np.hanning(grid.fft + 1)[:-1].astype(np.float32)
    spectra = fft.fft(lines.reshape(grid.rows, grid.looks, -1) * window)
    power = fft.fftshift((spectra.real**2 + spectra.imag**2).mean(axis=1), 1)
    power = power.reshape(grid.rows, -1, grid.bins)[..., : grid.bins_averaged].mean(axis=2)
    power /= receiver.noise_density * grid.rate * (window @ window)
    steps = (30 * np.log10(power + 1e-9) + 200.5).clip(0, 255).astype(np.uint8)
    return Take(steps, _edges(bursts, link, freq, grid, power))


def _edges(
    bursts: list[simulator.Burst], link: simulator.Link, freq: float, grid: Grid, power: Power
) -> NDArray[np.float32]:
    rows, columns = power.shape
    edges, span = np.zeros((rows, 2), np.float32), grid.looks * grid.fft
    is_flat = link.packets[0].modulation.type in ("ofdm", "cellular")
    for burst in sorted(bursts, key=lambda one: one.sample_count):
        first_row = max((burst.sample_start - span) // grid.step + 1, 0)
        lit = slice(first_row, -(-burst.sample_stop // grid.step))
        band = (np.array([burst.freq_low_hz, burst.freq_high_hz]) - freq) / grid.rate
        low, high = (band + 0.5) * columns + [0, 1]
        if not is_flat and high - low > NARROW and len(power[lit]):
            # A nominal bandwidth is wider than what shows, so take what holds most of the power.
            first = max(int(low) - 1, 0)
            held = np.r_[0, power[lit, first : int(high) + 2].sum(axis=0).cumsum()]
            low, high = first + np.interp([0.02, 0.98], held / (held[-1] + 1e-9), range(len(held)))
        edges[lit] = low, high
    return edges


def _ambient_link(rng: Generator, rate: float) -> tuple[simulator.Link, float]:
    """What is common, or most like a drone's link, is drawn most often."""
    links = [one for one in simulator.load_links().values() if one.kind == "ambient"]
    # Pictures are of the bands that drones use.
    chances = np.array(
        [one.prevalence + (0.13 if rate == GEOMETRY.rate else 0.01) for one in links]
    )
    link = links[rng.choice(len(links), p=chances / chances.sum())].drawn(rng)
    reach = (rate + link.bandwidth_hz) / 2 * maybe(rng, 0.5, 0.95, 0.3)
    return link, rng.choice(link.centres_hz) + rng.uniform(-reach, reach)


def _made_up_link(rng: Generator, rate: float) -> tuple[simulator.Link, float]:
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
    span = maybe(rng, 0.7, 78e6, rng.uniform(5e6, 30e6)) if hops else max(rate - width, 1e6)
    span = maybe(rng, 0.0 if hops else 0.25, rate + width / 2, span)
    count = int(log_uniform(rng, 4, 80)) if hops else 1
    offsets, order = rng.uniform(-span / 2, span / 2, count), {}
    if hops and rng.random() < 0.12:
        offsets, order = np.linspace(-span / 2, span / 2, count), {"order": "rising"}
    fields = {
        "channels": (freq + offsets).tolist(),
        "hopping": {"every": int(rng.choice([1, 1, 1, 2, 4]))} | order if hops else None,
        "rhythms": [rhythm],
    }
    named = {"name": "made_up", "family": "made_up", "kind": "drone", "partly_seen": True}
    link = simulator.Link.model_validate(named | fields)
    return (link, freq) if link.fits(freq, rate) else _made_up_link(rng, rate)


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
