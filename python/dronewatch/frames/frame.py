"""A frame: a spectrogram, and where it came from."""

from typing import NamedTuple

from dronewatch.core.records import Origin
from dronewatch.frames.noise import Levels
from dronewatch.frames.samples import Samples


class Frame(NamedTuple):
    origin: Origin
    levels: Levels
    samples: Samples | None = None  # ready spectrograms and power vectors have none
