"""A frame's samples, in half the room: I and Q as two bfloat16 in one word.

That keeps any scale, and its rounding lies 50 dB under the signal.
"""

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled

Samples = NDArray[np.uint32]

_HALF, _UPPER, _ROUNDING = np.uint32(16), np.uint32(0xFFFF0000), np.uint32(0x8000)


@compiled(inline="always")
def halved(value: float) -> np.uint16:
    """An I or a Q. The I comes first in memory."""
    return np.uint16(np.uint32(np.float32(value).view(np.uint32) + _ROUNDING) >> _HALF)


@compiled(inline="always")
def unpack(word: np.uint32) -> tuple[np.float32, np.float32]:
    return np.uint32(word << _HALF).view(np.float32), np.uint32(word & _UPPER).view(np.float32)
