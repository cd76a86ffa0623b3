"""When a sensor was in which state. Outside these spans, nobody listened."""

import itertools
from dataclasses import dataclass

GAP = 3.0  # seconds. A shorter pause is the buffers', and no gap.
SWEEP = 60.0  # seconds, within which a scan comes back to a band


@dataclass
class Span:
    source: str | None
    live: bool
    state: str
    start: float
    stop: float
    low: float  # the outer edges of its tunings, which overlap each other
    high: float
    number: int = 0  # within its run

    def touches(self, other: "Span") -> bool:
        return self.low <= other.high and other.low <= self.high

    def join(self, later: "Span") -> None:
        self.stop = max(self.stop, later.stop)
        self.low, self.high = min(self.low, later.low), max(self.high, later.high)


class Coverage:
    def __init__(self) -> None:
        self.unsaved: dict[int, Span] = {}
        self._open: list[Span] = []  # one for each band of a scan, the latest last
        self._numbers = itertools.count()

    def add(self, new: Span) -> None:
        going_on = []
        if self._open and abs(new.start - (last := self._open[-1]).stop) <= GAP:
            new.start, new.stop = last.stop, max(last.stop, new.stop)
            if (last.source, last.live, last.state) == (new.source, new.live, new.state):
                going_on = [one for one in self._open if new.start - one.stop <= SWEEP]
        if span := next(filter(new.touches, going_on), None):
            span.join(new)
        else:
            span, new.number = new, next(self._numbers)
        self._open = [*(one for one in going_on if one is not span), span]
        self.unsaved[span.number] = span

    def interrupt(self) -> None:
        """The next span does not join this one, however soon it comes."""
        self._open = []
