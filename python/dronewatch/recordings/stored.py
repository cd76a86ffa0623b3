"""Stream samples out of a file that may have headers between them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Decoder, Layout
from dronewatch.recordings.recording import Capture, Chunks

# Opens a seekable binary stream: a file, or a member of an archive.
Opener = Callable[[], AbstractContextManager[Any]]


class Extent(NamedTuple):
    """Samples that lie side by side in the file."""

    sample_start: int
    sample_count: int
    byte_start: int


@dataclass(frozen=True)
class StoredSamples:
    """Where a recording's samples are. The extents are in order and leave no sample out."""

    open: Opener
    layout: Layout
    extents: Sequence[Extent]

    def read(self, capture: Capture) -> Chunks:
        decoder, stride = Decoder(self.layout), self.layout.stride
        position = capture.sample_start
        end = position + (capture.sample_count or 0)
        first = bisect_right(self.extents, position, key=lambda extent: extent.sample_start) - 1
        with self.open() as file:
            for extent in self.extents[first:]:
                if position >= end:
                    break
                file.seek(extent.byte_start + (position - extent.sample_start) * stride)
                while (left := min(end, extent.sample_start + extent.sample_count) - position) > 0:
                    count = file.readinto(decoder.buffer[: left * stride]) // stride
                    if count == 0:
                        raise DronewatchError("it shrank while being read. Read it again.")
                    yield decoder.decode(count)
                    position += count
