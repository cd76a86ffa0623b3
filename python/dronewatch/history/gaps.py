"""When no radio could hear. A fault is a gap too, and a recording closes none."""

import math
import time
from typing import NamedTuple

from dronewatch.core.records import LISTENING
from dronewatch.history.coverage import GAP
from dronewatch.history.filters import Filter
from dronewatch.history.reader import History
from dronewatch.history.records import Listening

SHORTEST = 10.0  # seconds
FINEST = 1000  # parts of the time, within which spans count as one


class Hearing(NamedTuple):
    since: float
    until: float
    spans: list[Listening]
    gaps: list[tuple[float, float]]

    @classmethod
    def of(cls, history: History, wanted: Filter) -> "Hearing":
        """An end that the filter leaves open is the history's first moment, or now."""
        first, last = history.extent() or (time.time(), 0)
        # A running sensor's last second is still on its way.
        until = min(wanted.until, last if last > time.time() - GAP else time.time())
        since = min(wanted.since if math.isfinite(wanted.since) else first, until - SHORTEST)
        spans = history.coverage(
            wanted._replace(since=since, until=until), (until - since) / FINEST
        )
        heard = [(one.start, one.end) for one in spans if one.live and one.state == LISTENING]
        gaps, heard_until = [], since
        for start, end in [*heard, (until, until)]:
            if start - heard_until > GAP:
                gaps.append((heard_until, start))
            heard_until = max(heard_until, end)
        return cls(since, until, spans, gaps)

    @property
    def unheard(self) -> float:
        """In seconds."""
        return sum(end - start for start, end in self.gaps)
