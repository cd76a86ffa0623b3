"""Axes and colours for the figures that templates draw."""

import io
from datetime import datetime, tzinfo
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps, dates
from matplotlib.ticker import MaxNLocator
from PIL import Image

PALETTE = colormaps["magma"](np.arange(256), bytes=True)[:, :3].tobytes()
CLOCK_FORMATS = ["%Y", "%b", "%b %d", "%H:%M", "%H:%M", "%H:%M:%S"]


class Axis(NamedTuple):
    name: str
    low: float
    high: float
    zone: tzinfo | None = None  # if it is a clock

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The place and the text of each."""
        if self.zone:
            locator = dates.AutoDateLocator(self.zone, minticks=2, maxticks=7)
            days = locator.tick_values(
                *(datetime.fromtimestamp(one, self.zone) for one in self[1:3])
            )
            values = [one.timestamp() for one in dates.num2date(days)]
            texts = dates.ConciseDateFormatter(locator, self.zone, CLOCK_FORMATS).format_ticks(days)
        else:
            values = list(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(self.low, self.high))
            texts = [f"{one:.10g}".replace("-", "\N{MINUS SIGN}") for one in values]
        places = zip(map(self.share, values), texts, strict=True)
        return [one for one in places if 0 <= one[0] <= 1]


def coloured(image: np.ndarray) -> bytes:
    """Levels from 0 to 1, as a PNG."""
    # With a palette it has a quarter of the bytes to compress.
    picture = Image.fromarray((256 * image).clip(0, 255).astype(np.uint8))
    picture.putpalette(PALETTE)
    picture.save(file := io.BytesIO(), "png", compress_level=3)
    return file.getvalue()
