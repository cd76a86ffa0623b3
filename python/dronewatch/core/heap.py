"""Give freed memory back to the system."""

import ctypes

import numpy as np

# Together more than a heap has free, and each too small to get a mapping of its own.
BLOCKS, BLOCK_BYTES = 256, 1 << 20


def release_freed_memory() -> None:
    """After rare and large work. glibc keeps what is freed, and apart for each thread."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        # It spares the free end of a thread's heap, which can be tens of MB. With a block in use
        # beyond it, that is a hole like any other. No block is written to, so they take no memory.
        blocks = [np.empty(BLOCK_BYTES, np.uint8) for _ in range(BLOCKS)]
        del blocks[:-1]
        trim(0)
