"""Frames of several emissions as a receiver would see them, with the truth about each cell."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Levels, Power, levels_from_power
from dronewatch.separation.cells import CELL, COARSEST
from dronewatch.separation.views import NOBODY
from dronewatch.training.pretraining.designs import log_uniform, maybe
from dronewatch.training.pretraining.emissions import Canvas, Emission, wave
from dronewatch.training.pretraining.impairments import draw_response, publish, receive

# The faintest bursts stand this many deviations out of the noise, and never under the second.
FAINTEST_SIGMAS, FAINTEST_DB = 6.0, -8.0
# Nothing can be told from a wide burst that shows fewer columns than this at the band's edge.
SLIVER = 2


class Scene(NamedTuple):
    levels: Levels
    average: int
    # For each cell: its emission or NOBODY, whether that is ambient, and a bit for each of its
    # rows and columns that the burst covers.
    truth: NDArray[np.int16]


def stage(
    emissions: Sequence[Emission], rng: Generator, canvas: Canvas, is_keyed: bool = False
) -> Scene:
    shape = canvas.rows, canvas.columns
    signal, speckled = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    cells = [-(-side // COARSEST) * COARSEST // CELL for side in shape]
    truth, claims = np.zeros((3, *cells), np.int16), np.zeros(cells, np.float32)
    truth[0] = NOBODY
    usual_db, response = rng.uniform(8, 32), draw_response(rng, canvas.columns)
    for sender, (power, edges, speckle, is_ambient, gap) in enumerate(emissions):
        faintest_db = _faintest_db(edges, canvas)
        # Equal levels must not pass for one sender.
        snr_db = maybe(rng, 0.3, rng.normal(usual_db, 2), rng.uniform(faintest_db + 6, 36))
        snr_db = maybe(rng, 0.05, rng.uniform(35, 55), snr_db)
        snr_db = maybe(rng, 0.24, faintest_db + rng.uniform(0, 9), snr_db)
        snr_db = maybe(rng, 0.8 * is_keyed, rng.uniform(20, 58), snr_db)
        fading_db = maybe(rng, 0.4, rng.uniform(0, 4)) * wave(rng, canvas.rows, 1.0)
        gains = (10 ** ((snr_db + fading_db) / 10)).astype(np.float32)
        _add(signal, speckled, power, gains, _multipath(rng, canvas.columns), speckle)
        for part in _parts(edges, gap):
            _claim(truth, claims, power, gains, part.clip(*response.passband), sender, is_ambient)
    received = receive(signal, speckled, response, rng, canvas.average, canvas.sampled)
    if rng.random() < (0.85 if canvas.sampled else 0.08):
        return Scene(*publish(received, rng), truth)
    return Scene(levels_from_power(received, canvas.average), canvas.average, truth)


def _parts(edges: NDArray[np.float32], gap: float) -> list[NDArray[np.float32]]:
    lobe = np.ptp(edges, axis=1, keepdims=True) / 2 - np.float32(gap / 2)
    outwards = np.array([[0, 1], [-1, 0]], np.float32)
    return [edges[:, [side]] + lobe * outwards[side] for side in (0, 1)] if gap else [edges]


def _faintest_db(edges: NDArray[np.float32], canvas: Canvas) -> float:
    lit = edges[:, 1] > edges[:, 0]
    bursts = max(np.count_nonzero(np.diff(lit, prepend=False)) / 2, 1)
    pixels = np.ptp(edges.clip(0, canvas.columns), axis=1).sum() / bursts + 1
    looks = pixels * canvas.average / 2
    return (
        max(10 * math.log10(FAINTEST_SIGMAS / math.sqrt(looks)), FAINTEST_DB) + 3 * canvas.sampled
    )


def _multipath(rng: Generator, columns: int) -> Power:
    depth = maybe(rng, 0.75, maybe(rng, 0.1, 1.2, rng.uniform(0, 0.5)))
    echoes = depth * rng.random(3) * np.exp(7j * rng.random(3))
    delays = rng.random(3) * log_uniform(rng, 1, 24)
    response = 1 + echoes @ np.exp(2j * np.pi * np.outer(delays, np.arange(columns) / columns))
    gains = np.abs(response) ** 2 + 0.01
    return (gains / gains.mean()).astype(np.float32)


@compiled(fastmath=True)
def _add(
    signal: Power, speckled: Power, power: Power, gains: Power, response: Power, speckle: float
) -> None:
    for row in range(len(power)):
        for column in range(power.shape[1]):
            value = power[row, column] * gains[row] * response[column]
            signal[row, column] += value
            speckled[row, column] += value * np.float32(speckle)


@compiled(fastmath=True)
def _claim(
    truth: NDArray[np.int16],
    claims: Power,
    power: Power,
    gains: Power,
    edges: NDArray[np.float32],
    sender: int,
    is_ambient: bool,
) -> None:
    """A cell is the strongest sender's. A narrow burst shows against an equal, wide one."""
    rows, columns = power.shape
    spans, levels = np.zeros((rows, 2), np.int64), np.zeros(rows + 2, np.float32)
    for row in range(rows):
        low, high = max(round(edges[row, 0]), 0), min(round(edges[row, 1]), columns)
        is_sliver = high - low < SLIVER and (low == 0 or high == columns)
        if high > low and not is_sliver:
            spans[row], levels[row + 1] = (low, high), power[row, low:high].mean()
    own, bits = np.zeros_like(claims), np.zeros(claims.shape, np.int16)
    faintest = 0.004 * levels.max()
    for row in range(rows):
        (low, high), level = spans[row], levels[row + 1]
        if level > max(faintest, 0.15 * levels[row], 0.15 * levels[row + 2]):
            claim = level * gains[row] * (high - low) ** -0.2
            for column in range(low, high):
                own[row // CELL, column // CELL] += claim
                bits[row // CELL, column // CELL] |= 1 << row % CELL | 1 << CELL + column % CELL
    for row in range(len(own)):
        for column in range(own.shape[1]):
            if own[row, column] > claims[row, column]:
                claims[row, column] = own[row, column]
                truth[0, row, column], truth[1, row, column] = sender, is_ambient
                truth[2, row, column] = bits[row, column]
