"""When a sensor was in which state. Outside these spans, nobody listened."""

import itertools
from dataclasses import dataclass

GAP = 3.0  # seconds. A shorter pause is the buffers', and no gap.


@dataclass
class Span:
    source: str | None
    live: bool
    state: str
    start: float
    stop: float
    low: float  # the outer edges of all its tunings
    high: float
    number: int = 0  # within its run

    def join(self, later: "Span") -> None:
        self.stop = max(self.stop, later.stop)
        self.low, self.high = min(self.low, later.low), max(self.high, later.high)


class Coverage:
    def __init__(self) -> None:
        self.unsaved: dict[int, Span] = {}
        self._latest: Span | None = None
        self._numbers = itertools.count()

    def add(self, new: Span) -> None:
        span = self._latest
        if span and abs(new.start - span.stop) <= GAP:
            if (span.source, span.live, span.state) == (new.source, new.live, new.state):
                span.join(new)
                self.unsaved[span.number] = span
                return
            new.start, new.stop = span.stop, max(span.stop, new.stop)
        new.number = next(self._numbers)
        self._latest = self.unsaved[new.number] = new

    def interrupt(self) -> None:
        """The next span does not join this one, however soon it comes."""
        self._latest = None
