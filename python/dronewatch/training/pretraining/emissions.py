"""Paint one transmitter of a made-up design, as power over the noise."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, ndimage

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Power
from dronewatch.training.pretraining.designs import (
    BurstDesign,
    KeyedDesign,
    MadeUp,
    log_uniform,
    maybe,
)

Table = NDArray[np.float64]

FINE = 4  # samples of a spectral shape for each bin
HANN_RESPONSE = np.hanning(13) ** 2 / (np.hanning(13) ** 2).sum()


class Canvas(NamedTuple):
    rows: int
    columns: int
    average: int
    sampled: bool = False  # pixels are points of a larger spectrogram, so nothing is smeared


class Emission(NamedTuple):
    """One transmitter alone, with a power of about 1 in its own band."""

    power: Power
    edges: NDArray[np.float32]  # each row's low and high column, which are equal while it is off
    speckle: (
        float  # the share of its power that is still to vary from pixel to pixel, as noise does
    )
    is_ambient: bool = False
    gap: float = 0  # columns in its middle that are empty, between two tones


def paint(design: MadeUp, rng: Generator, canvas: Canvas) -> Emission:
    if isinstance(design, KeyedDesign):
        return _paint_keyed(design, rng, canvas.rows, canvas.columns)
    return _paint_bursts(design, _made_up_bursts(design, rng, canvas), rng, canvas)


def wave(rng: Generator, count: int, cycles: float) -> NDArray[np.float64]:
    return np.sin(np.linspace(0, 2 * np.pi * cycles * rng.random(), count) + 7 * rng.random())


def _made_up_bursts(design: BurstDesign, rng: Generator, canvas: Canvas) -> Table:
    starts, lengths, turns = _schedule(design, rng, canvas.rows)
    half, columns = design.width / 2, canvas.columns
    # Fixed links are sometimes only partly in view.
    inset = maybe(rng, 0.25, -0.5 * half, min(half + 2, columns / 2))
    centres = np.full(len(starts), rng.uniform(inset, columns - inset))
    if design.channels > 1:
        span = design.hop_span * columns
        grid = np.linspace(0, span, design.channels) + rng.random() * (columns - span)
        order = rng.permutation(design.channels)
        if design.steps:
            order = np.roll(np.arange(design.channels)[:: rng.choice([-1, 1])], order[0])
        centres = grid[order[(turns + rng.integers(4)) // design.dwell % design.channels]]
    gains = 10.0 ** (maybe(rng, 0.3, rng.uniform(0, 0.2)) * rng.standard_normal(len(starts)))
    gains[turns % len(design.slots) > 0] *= 10 ** (-design.reply_db * rng.random() / 10)
    return np.column_stack([starts, lengths, centres, gains])


def _paint_bursts(design: BurstDesign, bursts: Table, rng: Generator, canvas: Canvas) -> Emission:
    rows, columns, half = canvas.rows, canvas.columns, design.width / 2
    if canvas.sampled:
        starts, stops = np.ceil(bursts[:, 0]), np.ceil(bursts[:, 0] + bursts[:, 1])
        bursts = np.column_stack([starts, stops - starts, bursts[:, 2:]])
    power, row_centres = np.zeros((rows, columns), np.float32), np.full(rows, np.nan)
    sweep = (
        design.sweep * half * (2 * ((np.arange(rows) / design.sweep_period + rng.random()) % 1) - 1)
    )
    body = _spectrum(design, rng, half * (1 - design.sweep), canvas)
    head = _spectrum(design, rng, half * 0.3, canvas) if design.head else body
    splatter = log_uniform(rng, 1e-4, 1e-2) * min(design.width, 10)
    _stamp(power, row_centres, bursts, body, head, design.head, sweep, splatter)
    if design.mottle:
        coarse = rng.standard_normal((rows // 8 + 2, columns // 4 + 2), np.float32)
        power *= np.exp(design.mottle * np.asarray(Image.fromarray(coarse).resize((columns, rows))))
    # To where it has fallen by 10 dB.
    reach = half * (design.sweep + (1 - design.sweep) * 3.3 ** (1 / design.squareness))
    edges = np.nan_to_num(row_centres[:, None] + np.array([-1, 1]) * (reach + 0.5))
    return Emission(power, edges.astype(np.float32), design.speckle)


def _schedule(design: BurstDesign, rng: Generator, rows: int) -> tuple[np.ndarray, ...]:
    """Each burst's start, length and turn in the hop sequence."""
    if design.rhythm == "continuous":
        return np.array([-1.0]), np.array([rows + 2.0]), np.zeros(1, int)
    period = design.period * rng.uniform(0.995, 1.005)
    offsets, lengths = np.array(design.slots).T * period
    if design.rhythm == "traffic":
        count = int(3 * rows / min(period, 100)) + 3
        lengths = rng.choice(lengths, count) * (1 - 2 * design.skip * rng.random(count))
        gaps = 0.3 + rng.exponential(min(period, 100) * log_uniform(rng, 0.25, 2), count)
        return (
            np.cumsum(lengths + gaps) - lengths - gaps[0] * rng.random(),
            lengths,
            np.arange(count),
        )
    cycles = np.arange(-1, rows / period + 1)
    starts = (cycles[:, None] * period + rng.random() * min(period, rows) + offsets).ravel()
    starts += design.jitter * period * rng.uniform(-0.5, 0.5, len(starts))
    sent = rng.random(len(starts)) >= design.skip + maybe(rng, 0.15, rng.uniform(0, 0.3))
    # A link sometimes starts or stops inside the frame.
    sent &= (starts - maybe(rng, 0.08, rng.uniform(0.3, 0.7) * rows, -1e9)) > 0
    return starts[sent], np.tile(lengths, len(cycles))[sent], np.flatnonzero(sent)


def _spectrum(design: BurstDesign, rng: Generator, half: float, canvas: Canvas) -> Table:
    """The shape from the centre outwards, with the skirts of this transmitter's amplifier."""
    half += 0.1 if canvas.sampled else 0.3
    place = np.arange(-6, FINE * canvas.columns + 6) / FINE / half
    shape = np.exp(
        -0.7 * np.minimum(np.abs(place), 20 ** (1 / design.squareness) + 0.1) ** design.squareness
    )
    shape *= 1 + design.ear_gain * np.exp(-(((np.abs(place) - design.ears) / 0.15) ** 2))
    shape /= shape[: 7 + int(FINE * half)].mean()
    shape *= 1 - design.notch * (np.abs(place * half) < 0.6 + design.width / 150)
    shape += design.sidebands * np.exp(-(((np.abs(place) - design.sideband_at) / 0.12) ** 2))
    shape += log_uniform(rng, 1e-5, 2e-2) / (1 + np.abs(place) ** rng.uniform(2, 6))
    return shape[6:-6] if canvas.sampled else np.convolve(shape, HANN_RESPONSE, "valid")


@compiled(fastmath=True)
def _stamp(
    power: Power,
    row_centres: NDArray[np.float64],
    bursts: NDArray[np.float64],
    body: NDArray[np.float64],
    head: NDArray[np.float64],
    head_share: float,
    sweep: NDArray[np.float64],
    splatter: float,
) -> None:
    rows, columns = power.shape
    for start, length, centre, gain in bursts:
        if not -columns / 2 < centre < 1.5 * columns:
            continue
        for row in range(max(math.floor(start), 0), min(math.ceil(start + length), rows)):
            share = min(start + length, row + 1) - max(start, row)
            shape = head if row < start + head_share * length else body
            click = splatter * gain if share < 1 else 0.0
            row_centres[row] = centre
            for column in range(columns):
                offset = abs(column + 0.5 - centre - sweep[row])
                level = shape[min(int(offset * FINE), len(shape) - 1)]
                power[row, column] += gain * share * level + click / (4 + offset * offset / 16)


def _paint_keyed(design: KeyedDesign, rng: Generator, rows: int, columns: int) -> Emission:
    """Through real samples, for true splatter and the harmonics of an overdriven converter."""
    durations, marks, sending = _packets(design, rng)
    ends = np.cumsum(durations) * rng.normal(1, 0.008)
    spare = rows - ends[-1]
    ends += rng.uniform(
        min(spare, 0) - 0.1 * min(ends[-1], rows), max(spare, 0) + 0.1 * min(ends[-1], rows)
    )
    edges = np.clip(np.r_[ends[0] - durations[0], ends] * columns, 0, rows * columns).astype(int)
    counts = np.diff(np.r_[0, edges, rows * columns])
    inset = min(design.shift / 2 + maybe(rng, 0.85, 4), columns / 2)
    centre = maybe(rng, 0.05, inset + rng.random(), rng.uniform(inset, columns - inset))
    shift = design.shift * rng.uniform(0.95, 1.05)
    tones = centre - 0.5 - columns / 2 + shift * (marks - 0.5)
    steps = np.repeat(np.r_[0, tones, 0] / columns, counts).reshape(rows, columns)
    steps += maybe(rng, 0.3, log_uniform(rng, 0.1, 1.5)) / columns * wave(rng, rows, 30)[:, None]
    phase = 2 * np.pi * np.cumsum(steps.astype(np.float32), axis=1)
    amplitude = np.repeat(
        np.r_[0, sending if design.shift else marks, 0].astype(np.float32), counts
    )
    amplitude = ndimage.uniform_filter1d(amplitude, 1 + int(design.rise * columns))
    samples = np.empty((rows, columns), np.complex64)
    drive = maybe(rng, 0.6, log_uniform(rng, 1, 20), 1.0)
    samples.real = np.clip(drive * np.cos(phase), -1, 1)
    samples.imag = np.clip(drive * np.sin(phase + maybe(rng, 0.3, rng.uniform(0, 0.2))), -1, 1)
    samples *= amplitude.reshape(rows, columns) * (np.hanning(columns) * 2 / columns).astype(
        np.float32
    )
    power = np.abs(fft.fftshift(fft.fft(samples), axes=1)) ** 2
    lobe = 2.5 + min(0.25 / design.unit, 3)
    band = centre + np.array([-1, 1], np.float32) * (shift / 2 + lobe)
    # What lies between tones that are far apart may be another's.
    gap = shift - 2 * lobe if shift > 5 * lobe else 0
    return Emission(power, np.full((rows, 2), band, np.float32), 0.0, gap=gap)


def _packets(design: KeyedDesign, rng: Generator) -> tuple[NDArray[np.float64], ...]:
    """Durations of constant state, whether each is a mark, and whether the transmitter is on."""
    identity = np.random.default_rng(design.identity)
    bits = identity.uniform(0.25, 0.75) > identity.random(design.bits)
    bits ^= rng.random(design.bits) < rng.uniform(0.05, 0.4)
    coded = np.where(bits, design.long, design.short)
    ones, pulses = np.ones(design.bits), np.tile([1, 0], design.bits)
    lengths, states = {
        "width": (
            (coded / design.short, (design.long + design.short - coded) / design.short),
            pulses,
        ),
        "position": ((ones, coded), pulses),
        "manchester": ((ones, ones), np.column_stack([bits, ~bits]).ravel()),
        "plain": ((ones, ones), np.repeat(bits, 2)),
    }[design.coding]
    units = np.r_[np.ones(2 * design.preamble), design.sync, np.column_stack(lengths).ravel()]
    durations = np.r_[units * design.unit, design.pause]
    marks = np.r_[np.tile([1, 0], design.preamble), design.preamble % 2, states, 0]
    sending = np.r_[np.ones(len(units)), 0]
    return tuple(np.tile(part, design.repeats)[:-1] for part in (durations, marks, sending))
