"""Frames of made-up emitters as a receiver would see them, with the truth about each burst."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.frames.noise import levels_from_power, spread_db
from dronewatch.separation.bursts import HIGH, LEVEL, LOW, START, STOP, Bursts, find_bursts
from dronewatch.separation.floor import Power, flatten
from dronewatch.separation.trains import CUT_IN_BAND, Trains, chain
from dronewatch.separation.views import NOBODY
from dronewatch.training.pretraining.backgrounds import Background
from dronewatch.training.pretraining.designs import AmbientDesign, Design, KeyedDesign, maybe
from dronewatch.training.pretraining.emissions import Canvas, paint
from dronewatch.training.pretraining.impairments import draw_noise, publish, receive

# A train this far under its emitter's strongest is a by-product, not a transmission.
BY_PRODUCT_DB = 16
# Nothing can be told from a burst that shows fewer columns than this at the band's edge.
SLIVER = 4


class Scene(NamedTuple):
    power: Power
    bursts: Bursts
    trains: Trains
    membership: NDArray[np.int64]  # each burst's train
    senders: NDArray[np.int64]  # each train's design, a sender of the background, or NOBODY


def stage(
    designs: list[Design], rng: Generator, canvas: Canvas, background: Background | None = None
) -> Scene:
    shape, average = (canvas.rows, canvas.columns), canvas.average
    signal, speckled = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    loudest = background.power - 1 if background else np.zeros(shape, np.float32)
    truth = background.truth.copy() if background else np.full(shape, NOBODY, np.int8)
    usual_db = rng.uniform(10, 32)
    for index, design in enumerate(designs):
        snr_db = rng.uniform(9 if canvas.sampled else 3, 36)
        if isinstance(design, KeyedDesign):
            snr_db = rng.uniform(20, 55)
        elif not isinstance(design, AmbientDesign):  # equal levels must not pass for one sender
            snr_db = maybe(rng, 0.4, rng.normal(usual_db, 2), snr_db)
        power, centres, width, speckle = paint(design, rng, canvas, snr_db)
        _mix(signal, speckled, loudest, truth, index, power, centres, width, speckle)
    if background:
        gamma = draw_noise(rng, shape, average)[0]
        levels = levels_from_power(background.power + signal + speckled * (gamma - 1), average)
    else:
        received = receive(signal, speckled, rng, average, canvas.sampled)
        if rng.random() < (0.85 if canvas.sampled else 0.1):
            levels, average = publish(received, rng)
        else:
            levels = levels_from_power(received, average)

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
