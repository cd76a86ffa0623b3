"""Frames of made-up emitters as a receiver would see them, with the truth about each burst."""

import functools
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from dronewatch.frames.noise import Levels, levels_from_image, levels_from_power, spread_db
from dronewatch.pretraining.backdrops import Backdrop
from dronewatch.pretraining.designs import Design, KeyedDesign, log_uniform, maybe
from dronewatch.pretraining.emissions import paint
from dronewatch.separation.bursts import HIGH, LEVEL, LOW, START, STOP, Bursts, find_bursts
from dronewatch.separation.floor import Power, flatten
from dronewatch.separation.trains import CUT_IN_BAND, Trains, chain
from dronewatch.separation.views import NOBODY

# A train this far under its emitter's strongest is a by-product, not a transmission.
BY_PRODUCT_DB = 16
# Nothing can be told from a burst that shows fewer columns than this at the band's edge.
SLIVER = 4


class Scene(NamedTuple):
    power: Power
    bursts: Bursts
    trains: Trains
    membership: NDArray[np.int64]  # each burst's train
    senders: NDArray[np.int64]  # each train's design, a sender of the backdrop, or NOBODY


def stage(
    designs: list[Design],
    rng: Generator,
    shape: tuple[int, int],
    average: int,
    backdrop: Backdrop | None = None,
) -> Scene:
    signal, speckled = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    loudest = backdrop.power - 1 if backdrop else np.zeros(shape, np.float32)
    truth = backdrop.truth.copy() if backdrop else np.full(shape, NOBODY, np.int8)
    for index, design in enumerate(designs):
        snr_db = rng.uniform(20, 55) if isinstance(design, KeyedDesign) else rng.uniform(5, 36)
        power, centres, width, speckle = paint(design, rng, shape, snr_db)
        _mix(signal, speckled, loudest, truth, index, power, centres, width, speckle)
    if backdrop:
        gamma = _window(_noise(average)[0], rng, shape)
        levels = levels_from_power(backdrop.power + signal + speckled * (gamma - 1), average)
    else:
        levels, average = _receive(signal, speckled, rng, average)

    power = flatten(levels, average)
    bursts = find_bursts(power, average, spread_db(average))
    trains, membership = chain(bursts, shape)
    votes = np.zeros((len(trains) + 1, truth.max() + 2))
    np.add.at(votes, membership, _votes(bursts, power, truth, truth.max() + 1))
    senders = votes[:-1].argmax(axis=1) - 1
    keyed = [index for index, design in enumerate(designs) if isinstance(design, KeyedDesign)]
    slivers = (trains[:, CUT_IN_BAND] > 0) & (trains[:, HIGH] - trains[:, LOW] < SLIVER)
    senders[slivers & ~np.isin(senders, keyed)] = NOBODY
    for sender in np.unique(senders):
        own = senders == sender
        senders[own & (trains[:, LEVEL] < trains[own, LEVEL].max() - BY_PRODUCT_DB)] = NOBODY
    return Scene(power, bursts, trains, membership, senders)


def _receive(signal: Power, speckled: Power, rng: Generator, average: int) -> tuple[Levels, int]:
    rows, columns = signal.shape
    place = np.linspace(-1, 1, columns)
    response_db = -maybe(rng, 0.7, rng.uniform(0, 20)) * np.abs(place) ** rng.uniform(
        8, 40
    ) + maybe(rng, 0.5, rng.uniform(0, 1.5)) * np.sin(place * rng.uniform(1, 20) + 7 * rng.random())
    signal[:, [0, -1]] += 0.2 * signal[:, [-1, 0]]  # the window leaks round the band's edges
    floor = np.ones((rows, columns), np.float32)
    for _ in range(rng.poisson(1.5)):
        offsets = np.arange(columns) - rng.uniform(0, columns)
        hump = rng.random() < 0.25
        width = rng.uniform(2, 6) if hump else 0.9
        spur = log_uniform(rng, 1, 8 if hump else 300) * np.exp(-((offsets / width) ** 2))
        target = floor if hump else signal
        target += spur.astype(np.float32)
    if rng.random() < 0.1:  # an automatic gain control gives way to a strong signal
        floor[signal.max(axis=1) > 0.1 * signal.max()] *= log_uniform(rng, 0.03, 0.5)
    if rng.random() < 0.1:
        floor[rng.integers(rows) :] *= log_uniform(rng, 0.1, 10)
    clicks = rng.integers(rows, size=rng.poisson(0.5))
    floor[clicks] *= log_uniform(rng, 2, 30)
    gamma, normal = (_window(bank, rng, signal.shape) for bank in _noise(average))
    steady = signal - speckled
    power = (
        (floor + speckled) * gamma
        + steady
        + np.sqrt(np.abs(steady) * floor * (2 / average)) * normal
    )
    power = np.abs(power) * (10 ** (response_db / 10)).astype(np.float32)
    if rng.random() < 0.85:
        return levels_from_power(power, average), average
    # As published data sets come: a resized picture of unknown scale.
    image = ndimage.gaussian_filter(np.log(power + 1e-9), maybe(rng, 0.6, rng.uniform(0.3, 0.6)))
    return levels_from_image(image, 2), 2


@functools.cache
def _noise(average: int) -> tuple[Power, Power]:
    rng = np.random.default_rng(average)
    samples = rng.standard_normal((1024, average, 1024), np.float32).view(np.complex64)
    spectra = np.fft.fft(samples * np.hanning(512))
    power = (np.abs(spectra) ** 2).mean(axis=1)
    normal = spectra[:, 0].real
    return (power / power.mean()).astype(np.float32), (normal / normal.std()).astype(np.float32)


def _window(bank: Power, rng: Generator, shape: tuple[int, ...]) -> Power:
    top, left = rng.integers(np.subtract(bank.shape, shape) + 1)
    return bank[top : top + shape[0], left : left + shape[1]]


@njit(cache=True, fastmath=True)
def _mix(
    signal: Power,
    speckled: Power,
    loudest: Power,
    truth: NDArray[np.int8],
    index: int,
    power: Power,
    centres: NDArray[np.float64],
    width: float,
    speckle: float,
) -> None:
    for row in range(len(power)):
        for column in range(power.shape[1]):
            value = power[row, column]
            signal[row, column] += value
            speckled[row, column] += value * np.float32(speckle)
            if value > 0.7 and value > loudest[row, column]:
                loudest[row, column] = value
                in_band = abs(column + 0.5 - centres[row]) < 0.65 * width + 1.5
                truth[row, column] = index if in_band else NOBODY


@njit(cache=True)
def _votes(
    bursts: Bursts, power: Power, truth: NDArray[np.int8], senders: int
) -> NDArray[np.float64]:
    """Each burst's energy from nobody and from each sender, in the pixels that it could see."""
    votes = np.zeros((len(bursts), senders + 1))
    left = power.copy()
    for index, burst in enumerate(bursts):
        start, stop, low, high = (
            int(burst[START]),
            int(burst[STOP]),
            int(burst[LOW]),
            int(burst[HIGH]),
        )
        for row in range(start, stop):
            for column in range(low, high):
                votes[index, truth[row, column] + 1] += left[row, column]
        left[max(start - 1, 0) : stop + 1, max(low - 1, 0) : high + 1] = 0
    return votes
