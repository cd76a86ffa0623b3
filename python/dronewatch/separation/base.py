"""What every separator is."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.defaults import CPU
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry


class Emitters(NamedTuple):
    """A frame's emitters, strongest first."""

    views: NDArray[np.uint8]
    snr_db: NDArray[np.float32]
    ambience: NDArray[np.float32]  # the logit that each is ambient traffic or noise, and no link
    boxes: NDArray[np.int32]  # of every burst: start row, stop row, low column, high column
    owners: NDArray[np.int64]  # each box's emitter
    # Of each one's I/Q. A separator leaves them to `recognition.iq_features`.
    features: NDArray[np.int8] = np.empty((0, 0), np.int8)


@dataclass(frozen=True, repr=False)
class Separator(ABC):
    """Splits a frame into its emitters, and draws the view of each that the encoder sees."""

    geometry: Geometry  # the model's. A wider radio's frames have more columns.
    detector: bytes  # both in ONNX, or empty
    grouper: bytes
    provider: str = CPU
    ambient_above: float = math.inf  # an emitter of a higher ambience is left out

    # If not, a frame is one emitter and its only box is the whole frame.
    finds_bursts: ClassVar[bool]

    @property
    @abstractmethod
    def view_columns(self) -> int: ...

    @abstractmethod
    def separate(self, frame: Frame) -> Emitters: ...
