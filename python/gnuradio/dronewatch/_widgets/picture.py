"""A frame's levels as an image."""

import numpy as np
from gnuradio.dronewatch._messages import PICTURE_LOWEST_DB, PICTURE_STEPS_PER_DB
from matplotlib import colormaps
from numpy.typing import NDArray
from PyQt5.QtCore import QSize
from PyQt5.QtGui import QImage, qRgb

DARKEST_DB, BRIGHTEST_DB = 0, 30  # above the noise


def _colour_table() -> list[int]:
    """Lightness rises with the level. The hues are cool, so that boxes stand out."""
    decibels = np.arange(256) / PICTURE_STEPS_PER_DB + PICTURE_LOWEST_DB
    shares = (decibels - DARKEST_DB) / (BRIGHTEST_DB - DARKEST_DB)
    return [qRgb(*rgb) for rgb in colormaps["YlGnBu_r"](shares, bytes=True)[:, :3].tolist()]


COLOUR_TABLE = _colour_table()


def to_image(pixels: NDArray[np.uint8], largest: QSize) -> QImage:
    pixels = _shrink(_shrink(pixels, largest.height()).T, largest.width()).T
    rows, columns = pixels.shape
    data = pixels.tobytes()  # which the image only borrows
    image = QImage(data, columns, rows, columns, QImage.Format_Indexed8)
    image.setColorTable(COLOUR_TABLE)
    return image.convertToFormat(QImage.Format_RGB32)


def _shrink(lines: NDArray[np.uint8], count: int) -> NDArray[np.uint8]:
    """Keeps the strongest of the lines that merge, so that a thin burst cannot vanish."""
    if len(lines) <= count:
        return lines
    edges = np.arange(count + 1) * len(lines) // count
    members = edges[:-1] + np.arange(np.diff(edges).max())[:, None]
    return np.ascontiguousarray(lines)[np.minimum(members, edges[1:] - 1)].max(axis=0)
