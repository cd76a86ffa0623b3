"""What a receiver, and then the maker of a data set, do to a painted scene."""

import functools
import io
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, ndimage

from dronewatch.core.compiled import compiled
from dronewatch.frames.images import guess_average, levels_from_image
from dronewatch.frames.noise import Levels, Power
from dronewatch.training.pretraining.designs import log_uniform, maybe

BANK = (4096, 640)


class Response(NamedTuple):
    gains: Power  # of each column
    leak: Power  # the noise that is added after the filters
    passband: tuple[float, float]  # in columns


def receive(
    signal: Power, speckled: Power, response: Response, rng: Generator, average: int, sampled: bool
) -> Power:
    """Add noise and faults. Pixels that are sampled from a larger picture are independent."""
    rows, columns = signal.shape
    _distort(signal, speckled, rng)
    floor = np.ones(columns, np.float32)
    spurs = np.zeros(columns, np.float32)
    places = rng.uniform(0, columns, rng.poisson(maybe(rng, 0.15, 8, 1.5)))
    for place in [*places, columns // 2] if rng.random() < 0.5 else places:
        offsets = np.arange(columns) - place
        if rng.random() < 0.2:
            floor += log_uniform(rng, 0.5, 8) * np.exp(-((offsets / rng.uniform(2, 6)) ** 2))
        else:
            level = log_uniform(rng, 0.5, maybe(rng, 0.3, 1e5, 300))
            skirts = log_uniform(rng, 1e-5, 3e-3) / (1 + offsets**2)
            spurs += level * np.exp(-((offsets / (0.4 if sampled else 0.9)) ** 2))
            floor += level * skirts
    signal += spurs

    gains, noise = np.ones(rows, np.float32), np.ones(rows, np.float32)
    peaks = signal.mean(axis=1)
    if peaks.max() > 30 and rng.random() < 0.12:  # a gain control gives way to a strong signal
        loud = ndimage.maximum_filter1d(peaks > 0.1 * peaks.max(), int(log_uniform(rng, 1, 60)))
        noise[loud] *= log_uniform(rng, 0.03, 0.5)
    steps = rng.integers(rows, size=rng.poisson(maybe(rng, 0.03, 4, 0.12)))
    for step in steps:
        gains[step:] = log_uniform(rng, 0.15, 6)
    if len(steps) and rng.random() < 0.6:  # the framer takes away only a DC offset's mean
        left = np.square(1 - np.sqrt(gains).mean() / np.sqrt(gains)) * log_uniform(rng, 1, 3e4)
        signal[:, columns // 2 - 1 : columns // 2 + 2] += np.outer(left, [0.25, 1, 0.25])
    noise[rng.integers(rows, size=rng.poisson(maybe(rng, 0.1, 6, 0.3)))] *= log_uniform(rng, 2, 30)
    gamma, normal = draw_noise(rng, signal.shape, average, sampled or rng.random() < 0.05)
    _mix(signal, speckled, gamma, normal, floor, noise, gains, *response[:2], 2 / average)
    return signal


def _distort(signal: Power, speckled: Power, rng: Generator) -> None:
    """In place: the I/Q image, and what an overdriven converter spreads over the band."""
    signal[:, [0, -1]] += 0.2 * signal[:, [-1, 0]]  # the window leaks round the band's edges
    if rng.random() < 0.4:
        image = np.roll(signal[:, ::-1], 1, axis=1) * np.float32(log_uniform(rng, 1e-5, 1.5e-2))
        signal += image
    totals = signal.mean(axis=1)
    if totals.max() > 100 and rng.random() < 0.35:
        columns, clipped = signal.shape[1], totals > totals.max() * log_uniform(rng, 0.05, 0.9)
        loud = signal[clipped]
        spread = ndimage.uniform_filter1d(loud, int(columns * rng.uniform(0.1, 1)), mode="wrap")
        # The third harmonic lies at minus three times the frequency.
        thirds = np.zeros_like(loud)
        thirds[:, (2 * columns - 3 * np.arange(columns)) % columns] = loud
        products = log_uniform(rng, 3e-4, 3e-2) * (spread + totals[clipped, None] * rng.random())
        products += log_uniform(rng, 1e-4, 3e-2) * ndimage.uniform_filter1d(thirds, 3, mode="wrap")
        signal[clipped] += products
        speckled[clipped] += products


def draw_response(rng: Generator, columns: int) -> Response:
    place = np.linspace(-1, 1, columns)
    loss_db = maybe(rng, 0.6, rng.uniform(0, 20)) * np.abs(place) ** rng.uniform(3, 40)
    loss_db += maybe(rng, 0.15, rng.uniform(3, 16)) * np.log(np.sinc(place / 2)) / np.log(2 / np.pi)
    loss_db += maybe(rng, 0.3, rng.uniform(-2, 2)) * place
    loss_db += maybe(rng, 0.5, rng.uniform(0, 1.2)) * np.sin(
        place * rng.uniform(1, 20) + 7 * rng.random()
    )
    leak = beyond = np.zeros(columns)
    if rng.random() < 0.12:  # a narrow filter, or a narrower recording that was resampled
        passband = maybe(rng, 0.7, rng.uniform(0.5, 0.95), rng.uniform(0.1, 0.5))
        beyond = ((np.abs(place) - passband) / log_uniform(rng, 0.01, 0.15)).clip(0, 1)
        loss_db += 50 * beyond
        leak = 10 ** (-maybe(rng, 0.3, rng.uniform(-1, 4), rng.uniform(4, 45)) / 10) * beyond
    gains, passed = 10 ** (-loss_db / 10), np.flatnonzero(beyond < 0.25)
    return Response(gains.astype(np.float32), leak.astype(np.float32), (passed[0], passed[-1] + 1))


@compiled(fastmath=True)
def _mix(
    signal: Power,
    speckled: Power,
    gamma: Power,
    normal: Power,
    floor: Power,
    noise: Power,
    gains: Power,
    response: Power,
    leak: Power,
    beating: float,
) -> None:
    """In place of the signal: the power of its sum with the noise."""
    for row in range(len(signal)):
        for column in range(signal.shape[1]):
            gain = response[column]
            random = (floor[column] * noise[row] + speckled[row, column]) * gain + leak[column]
            steady = abs(signal[row, column] - speckled[row, column]) * gain
            cross = np.sqrt(steady * random * np.float32(beating)) * normal[row, column]
            signal[row, column] = abs(random * gamma[row, column] + steady + cross) * gains[row]


def publish(power: Power, rng: Generator) -> tuple[Levels, int]:
    """A picture of unknown scale, perhaps resized and compressed, and the average it suggests."""
    image = ndimage.gaussian_filter(np.log(power + 1e-9), maybe(rng, 0.3, rng.uniform(0.3, 0.6)))
    if rng.random() < 0.7:
        image = compressed(image, int(rng.integers(60, 96)))
    average = guess_average([image])
    return levels_from_image(image, average), average


def compressed(image: NDArray[np.floating], quality: int) -> NDArray[np.uint8]:
    """Min-max scaled to 8 bits, and through JPEG."""
    file = io.BytesIO()
    scaled = np.round(255 * (image - image.min()) / np.ptp(image)).astype(np.uint8)
    Image.fromarray(scaled).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))


def draw_noise(
    rng: Generator, shape: tuple[int, ...], average: int, sampled: bool = False
) -> tuple[Power, Power]:
    """Power with a mean of 1, and amplitude with a deviation of 1."""
    power, amplitude = _noise_banks(average, sampled)
    corners = rng.integers(np.subtract(power.shape, shape) + 1, size=(2, 2))
    first, second = (np.s_[top : top + shape[0], left : left + shape[1]] for top, left in corners)
    down, across = rng.choice([-1, 1], 2)
    return np.ascontiguousarray(power[first][::down, ::across]), amplitude[second].copy()


@functools.cache
def _noise_banks(average: int, sampled: bool) -> tuple[Power, Power]:
    """Large, or a detector would learn its bumps by heart."""
    rng, power = np.random.default_rng(average), np.zeros(BANK, np.float32)
    window = np.hanning(BANK[1]).astype(np.float32)
    for _ in range(average):
        samples = rng.standard_normal((*BANK, 2), np.float32).view(np.complex64)[..., 0]
        spectra = samples if sampled else fft.fft(samples * window)
        power += spectra.real**2 + spectra.imag**2
    return power / power.mean(), spectra.real / spectra.real.std()
