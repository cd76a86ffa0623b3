"""A frame's samples go past the stream, which would copy their megabytes twice.

Its header holds a ticket for them. In another process, or too late, the frame has none.
"""

import secrets
from collections import deque
from weakref import WeakValueDictionary

from dronewatch.frames.samples import Samples

TICKET = "samples"

_waiting: WeakValueDictionary[int, Samples] = WeakValueDictionary()


class Handover:
    """Keeps a framer's latest samples, for any number of readers."""

    def __init__(self, frames: int, length: int) -> None:
        """For so many frames of this length. The stream holds more of them if they get shorter."""
        self._frames, self._length = frames, length
        self._kept: deque[Samples] = deque()

    def offer(self, samples: Samples) -> int:
        self._kept.append(samples)
        while sum(map(len, self._kept)) > self._frames * max(self._length, *map(len, self._kept)):
            self._kept.popleft()
        _waiting[ticket := secrets.randbits(31)] = samples
        return ticket


def claim(ticket: int) -> Samples | None:
    return _waiting.get(ticket)
