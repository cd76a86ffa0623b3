"""Ready spectrograms: in dB, of unknown scale and offset. Their noise is the only ruler."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dronewatch.frames.noise import LOWEST_DB, Levels, above_noise

PEAK_DB = 60
TILE = 8
SHARES = (0.03, 0.5, 0.97)
# Smoothing passes for more, but taking it so would shrink a faint signal to the size of ripple.
AVERAGES = (1, 2)


def levels_from_image(image: NDArray[np.generic], average: int) -> Levels:
    """Scaled so that the noise reaches as high as that of a real spectrogram."""
    values = _centred(image)
    # A smooth picture has so little noise that its signals would be stretched beyond reason.
    units_per_db = max(_reach(values)[1] / _reach_db(average)[1], values.max() / PEAK_DB)
    if units_per_db <= 0:
        return np.zeros(image.shape, np.float32)
    return above_noise(np.maximum(values / units_per_db, LOWEST_DB).astype(np.float32), average)


def guess_average(images: Iterable[NDArray[np.generic]]) -> int:
    """How many FFTs a pixel is the mean of: the fewer, the deeper its noise dips."""
    reaches = np.array([_reach(_centred(image)) for image in images])
    lean = np.median(reaches[:, 0] / (reaches[:, 1] + 1e-30))
    return min(AVERAGES, key=lambda average: abs(np.divide(*_reach_db(average)) - lean))


def _centred(image: NDArray[np.generic]) -> NDArray[np.float64]:
    values = image.astype(np.float64, order="C")
    finite = np.isfinite(values)
    return np.where(finite, values - np.median(values[finite]), 0) if finite.any() else finite * 0.0


def _reach(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far the noise goes under and over its median, in the quieter tiles."""
    rows, columns = np.array(values.shape) // TILE
    grid = values[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE)
    tiles = grid.swapaxes(1, 2).reshape(-1, TILE**2)
    means = tiles.mean(axis=1)
    # The quietest of all are the filter's roll-off, or padding.
    quiet = np.argsort(means, kind="stable")[len(means) // 8 : len(means) * 2 // 5]
    return np.diff(np.quantile(tiles[quiet] - means[quiet, None], SHARES))


def _reach_db(average: int) -> NDArray[np.float64]:
    return np.diff(10 * np.log10(special.gammaincinv(average, SHARES)))
