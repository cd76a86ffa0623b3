"""Tune the C library's allocator for training. The library leaves its host's alone."""

import ctypes

# The parameters of glibc's mallopt.
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Or each step gives its large tensors back, and the next pays to page them in again."""
    ctypes.CDLL(None).mallopt(TRIM_THRESHOLD, 1 << 30)
    ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 32 << 20)
