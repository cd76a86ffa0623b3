"""What every reader returns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.records import LATEST_UTC
from dronewatch.errors import DronewatchError

Chunks = Iterator[NDArray[np.complex64]]

CHUNK_SAMPLES = 2**17


@dataclass(frozen=True)
class Capture:
    """A run of samples with no gap or retune inside it."""

    sample_start: int  # counted from the file's first sample
    sample_count: int | None  # None for a pipe
    freq: float | None  # centre, in Hz
    time: float | None  # of the first sample, in POSIX UTC seconds


@dataclass(frozen=True)
class Annotation:
    """A labelled range of samples, counted as captures are."""

    sample_start: int
    sample_count: int
    label: str
    freq_low_hz: float | None = None
    freq_high_hz: float | None = None


@dataclass(frozen=True)
class Recording:
    """A description of an input and the means to read it. It holds no file open."""

    source: str
    rate: float
    captures: Sequence[Capture]
    reader: Callable[[Capture], Chunks] = field(repr=False, compare=False)
    annotations: Sequence[Annotation] = ()

    def __post_init__(self) -> None:
        if all(capture.sample_count == 0 for capture in self.captures):
            raise DronewatchError("it holds no samples. Record or copy it again.")

    def chunks(self, capture: Capture) -> Chunks:
        """Stream a capture at full scale 1. Each chunk is overwritten by the next.

        A pipe that has nothing to give yields empty chunks, so that the caller can stop.
        """
        with errors_naming(self.source):
            yield from self.reader(capture)


def plausible_time(time: float | None) -> float | None:
    """A clock that was far off counts as none."""
    return time if time is not None and 0 <= time < LATEST_UTC else None


@contextmanager
def errors_naming(source: str) -> Iterator[None]:
    """Put the input's name before every complaint, so that no reader has to."""
    name = "standard input" if source == "-" else source
    try:
        yield
    except DronewatchError as error:
        raise DronewatchError(f"{name}: {error}") from error
    except OSError as error:
        culprit = error.filename if error.filename not in (None, source) else "it"
        raise DronewatchError(
            f"{name}: cannot read {culprit}: {error.strerror or error}. "
            "Check the path and its permissions."
        ) from error
