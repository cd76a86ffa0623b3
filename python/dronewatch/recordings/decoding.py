"""Turn interleaved I/Q bytes into complex samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dronewatch.recordings.plausibility import PROBE_BYTES
from dronewatch.recordings.recording import CHUNK_SAMPLES

INT24 = np.dtype("V3")  # little-endian


@dataclass(frozen=True)
class Layout:
    """How samples lie in a stream of bytes, and which channel is wanted."""

    component: np.dtype
    channels: int = 1
    channel: int = 0
    full_scale: int | None = None  # of signed integers that do not fill their type
    check: Callable[[bytes], None] | None = None  # sees the start of a stream as it arrives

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
        self._layout, self._start = layout, b""

    def decode(self, count: int) -> NDArray[np.complex64]:
        """The first `count` samples in the buffer, at full scale 1."""
        layout, floats = self._layout, self._floats[:count]
        if layout.check and count and (wanted := PROBE_BYTES - len(self._start)):
            self._start += self.buffer[: min(count * layout.stride, wanted)]
            layout.check(self._start)
        if not self._ready:
            _scale(self._pairs[:count], layout.full_scale, floats)
        return floats.reshape(-1).view(np.complex64)


def _scale(pairs: NDArray, full_scale: int | None, out: NDArray) -> None:
    if pairs.dtype == INT24:
        widened = np.zeros(pairs.shape, [("low", np.uint8), ("high", INT24)])
        widened["high"] = pairs
        pairs = widened.view("<i4")
    kind = pairs.dtype.kind
    full_scale = full_scale or (1 if kind == "f" else 2 ** (8 * pairs.itemsize - 1))
    if kind == "u":
        # Flipping the top bit subtracts mid-scale exactly, which float32 cannot do for 32 bits.
        pairs ^= pairs.dtype.type(full_scale)
        pairs = pairs.view(pairs.dtype.str.replace("u", "i"))
    np.multiply(pairs, 1 / full_scale, out=out, dtype=np.float32, casting="unsafe")
