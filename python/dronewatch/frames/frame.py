"""A frame: a spectrogram, and where it came from."""

from typing import NamedTuple

from dronewatch.core.records import Origin
from dronewatch.frames.noise import Levels


class Frame(NamedTuple):
    origin: Origin
    levels: Levels
