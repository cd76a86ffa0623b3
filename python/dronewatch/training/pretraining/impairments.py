"""What a receiver, and then the maker of a data set, do to a painted scene."""

import functools
import io

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from dronewatch.frames.images import guess_average, levels_from_image
from dronewatch.frames.noise import Levels
from dronewatch.separation.floor import Power
from dronewatch.training.pretraining.designs import log_uniform, maybe


def receive(signal: Power, speckled: Power, rng: Generator, average: int, sampled: bool) -> Power:
    """Add noise and faults. Pixels that are sampled from a larger picture are independent."""
    rows, columns = signal.shape
    place = np.linspace(-1, 1, columns)
    roll_off_db = maybe(rng, 0.7, rng.uniform(0, 20)) * np.abs(place) ** rng.uniform(8, 40)
    ripple = np.sin(place * rng.uniform(1, 20) + 7 * rng.random())
    response_db = maybe(rng, 0.5, rng.uniform(0, 1.5)) * ripple - roll_off_db
    signal[:, [0, -1]] += 0.2 * signal[:, [-1, 0]]  # the window leaks round the band's edges
    floor = np.ones((rows, columns), np.float32)
    for _ in range(rng.poisson(1.5)):
        offsets = np.arange(columns) - rng.uniform(0, columns)
        hump = rng.random() < 0.25
        width = rng.uniform(2, 6) if hump else 0.4 if sampled else 0.9
        spur = log_uniform(rng, 1, 8 if hump else 300) * np.exp(-((offsets / width) ** 2))
        target = floor if hump else signal
        target += spur.astype(np.float32)
    if rng.random() < 0.1:  # an automatic gain control gives way to a strong signal
        floor[signal.max(axis=1) > 0.1 * signal.max()] *= log_uniform(rng, 0.03, 0.5)
    if rng.random() < 0.1:
        floor[rng.integers(rows) :] *= log_uniform(rng, 0.1, 10)
    clicks = rng.integers(rows, size=rng.poisson(0.5))
    floor[clicks] *= log_uniform(rng, 2, 30)
    gamma, normal = draw_noise(rng, signal.shape, average, sampled)
    steady = np.abs(signal - speckled)
    power = (floor + speckled) * gamma + steady + np.sqrt(steady * floor * (2 / average)) * normal
    return np.abs(power) * (10 ** (response_db / 10)).astype(np.float32)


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
    return power[first], amplitude[second]


@functools.cache
def _noise_banks(average: int, sampled: bool) -> tuple[Power, Power]:
    rng = np.random.default_rng(average)
    samples = rng.standard_normal((1024, average, 1024), np.float32).view(np.complex64)
    spectra = samples if sampled else np.fft.fft(samples * np.hanning(512))
    power = (np.abs(spectra) ** 2).mean(axis=1)
    normal = spectra[:, 0].real
    return (power / power.mean()).astype(np.float32), (normal / normal.std()).astype(np.float32)
