"""I/Q that numpy.save wrote: complex numbers, or pairs of I and Q."""

import logging
import math
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.file_names import facts_in_name, words_in_name
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.recording import Recording
from dronewatch.recordings.sample_types import SIGMF_TYPES
from dronewatch.recordings.side_files import facts_beside
from dronewatch.recordings.single_run import open_run

log = logging.getLogger(__name__)

NPY = ".npy"
MOST_CHANNELS = 16

_DAMAGE = ValueError, TypeError, LookupError, SyntaxError, TokenError, MemoryError, RecursionError


class Array(NamedTuple):
    """An array in a file."""

    dtype: np.dtype
    shape: tuple[int, ...]  # without sides of 1, and with the one that varies fastest last
    start: int

    @property
    def is_iq(self) -> bool:
        """Rather than a spectrogram."""
        return self.dtype.kind == "c" or (len(self.shape) == 2 and 2 in self.shape)


def is_npy(head: bytes) -> bool:
    return head.startswith(npy.MAGIC_PREFIX)


def read_array(path: Path) -> Array:
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # NumPy evaluates the header, and may remark on it
            is_first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, is_fortran, dtype = read(file)
            sides = tuple(side for side in shape if side != 1)
            array = Array(dtype, sides[::-1] if is_fortran else sides, file.tell())
            end = array.start + dtype.itemsize * math.prod(sides)
            if 0 < end < path.stat().st_size and file.seek(end) and is_npy(file.read(8)):
                raise DronewatchError("it holds several arrays. Join them, and save them as one.")
            return array
    except _DAMAGE as error:
        raise DronewatchError(
            f"it is not a whole NumPy array ({error!s:.80}). Save it again with numpy.save."
        ) from error


def open_npy(source: str, path: Path, hints: Hints) -> Recording:
    dtype, shape, start = read_array(path)
    component = np.dtype(f"{dtype.str[0]}f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype
    sides = shape if dtype.kind == "c" else shape[:-1] if shape[1:] == (2,) else ()
    channels = min(sides) if len(sides) == 2 else 1
    fits = len(sides) in (1, 2) and 0 < channels <= MOST_CHANNELS
    if not fits or component not in SIGMF_TYPES.values():
        raise DronewatchError(
            f"{dtype!s:.40} of shape {shape!s:.40} is no I/Q recording. Save complex numbers of"
            " shape (n,) or (channels, n), or pairs of I and Q of shape (n, 2)."
        )
    size, channel = 2 * component.itemsize * math.prod(sides), hints.settle_channel(channels)
    if (missing := start + size - path.stat().st_size) > 0:
        log.warning(
            "%s is cut short: it lacks %.0f%% of its samples.", source, 100 * missing / size
        )
    if channels == sides[-1]:
        layout = Layout(component, channels, channel)
    else:  # one channel after the other
        layout, size = Layout(component), size // channels
        start += channel * size
    facts = facts_beside(path).over(facts_in_name(path.name))
    hints = hints.filled_from(words_in_name(path.name))
    return open_run(source, path, range(start, start + size), layout, facts, hints)
