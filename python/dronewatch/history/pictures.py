"""A frame's spectrogram with its detections, as the history and the live view keep it."""

import json
import zlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import shrunk
from dronewatch.core.records import Detection, FrameRecord
from dronewatch.frames.noise import Levels

LOUDEST_DB = 63


@dataclass(frozen=True, kw_only=True)
class PicturedRecord(FrameRecord):
    """The tracker keeps a link's latest record, and so its levels too."""

    levels: Levels = field(compare=False, repr=False)


class Picture(NamedTuple):
    record: FrameRecord  # its boxes are in the frame's own pixels
    pixels: NDArray[np.uint8]  # dB over the noise, by time and frequency

    @classmethod
    def of(cls, frame: PicturedRecord, detections: list[Detection], most: int) -> "Picture":
        """With at most so many pixels a side."""
        facts = {key: value for key, value in vars(frame).items() if key != "levels"}
        # Half of the noise lies under 0 dB, and would be most of the bytes.
        pixels = np.fmin(np.fmax(frame.levels, 0), LOUDEST_DB).astype(np.uint8)
        record = replace(FrameRecord(**facts), detections=detections, candidates=[])
        return cls(record, shrunk(pixels, (most, most)))

    def to_bytes(self, compression: int) -> bytes:
        head = json.dumps([self.record.to_dict(), self.pixels.shape]).encode()
        return zlib.compress(head + b"\n" + self.pixels.tobytes(), compression)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Picture | None":
        """None if it is damaged."""
        try:
            head, _, pixels = zlib.decompress(stored).partition(b"\n")
            record, shape = json.loads(head)
            return cls(
                FrameRecord.from_dict(record), np.frombuffer(pixels, np.uint8).reshape(shape)
            )
        except (zlib.error, ValueError, TypeError):
            return None
