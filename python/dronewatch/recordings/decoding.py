"""Turn interleaved I/Q bytes into complex samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dronewatch.recordings.recording import CHUNK_SAMPLES


@dataclass(frozen=True)
class Layout:
    """How samples lie in a stream of bytes, and which channel is wanted."""

    component: np.dtype
    channels: int = 1
    channel: int = 0

    @property
    def stride(self) -> int:
        """Bytes from one sample of a channel to its next."""
        return 2 * self.component.itemsize * self.channels


class Decoder:
    """A buffer to read bytes into, and their conversion without allocating."""

    def __init__(self, layout: Layout) -> None:
        capacity = max(1, CHUNK_SAMPLES // layout.channels)
        stored = np.empty((capacity, layout.channels, 2), layout.component)
        self.buffer = stored.reshape(-1).view(np.uint8).data
        self._pairs = stored[:, layout.channel]
        self._ready = layout.component == np.float32 and layout.channels == 1
        self._floats = self._pairs if self._ready else np.empty((capacity, 2), np.float32)

    def decode(self, count: int) -> NDArray[np.complex64]:
        """The first `count` samples in the buffer, at full scale 1."""
        floats = self._floats[:count]
        if not self._ready:
            _scale(self._pairs[:count], floats)
        return floats.reshape(-1).view(np.complex64)


def _scale(pairs: NDArray, out: NDArray) -> None:
    kind = pairs.dtype.kind
    full_scale = 1 if kind == "f" else 2 ** (8 * pairs.itemsize - 1)
    if kind == "u":
        # Flipping the top bit subtracts mid-scale exactly, which float32 cannot do for 32 bits.
        pairs ^= pairs.dtype.type(full_scale)
        pairs = pairs.view(pairs.dtype.str.replace("u", "i"))
    np.multiply(pairs, 1 / full_scale, out=out, dtype=np.float32, casting="unsafe")
