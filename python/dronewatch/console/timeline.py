"""The history as lanes along one axis of time: one for each sensor, and one for each link."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dateutil import tz

from dronewatch.core.records import LISTENING
from dronewatch.events.health import FAULTS
from dronewatch.history.coverage import GAP
from dronewatch.history.filters import Filter
from dronewatch.history.reader import History
from dronewatch.history.records import Activity, Listening
from dronewatch.recognition.naming import UNKNOWN
from dronewatch.reports.drawing import Axis

STRETCHES, FINEST = 100, 1000  # of the axis: for events, and for states
SHORTEST = 10.0  # seconds
MOST_LANES, MOST_GAPS = 12, 5


class Bar(NamedTuple):
    start: float
    end: float
    kind: str
    events: int = 0


class Lane(NamedTuple):
    name: str
    bars: list[Bar]

    @property
    def events(self) -> int:
        return sum(one.events for one in self.bars)

    def joined(self, within: float) -> "Lane":
        """Bars of one kind that nearly touch become one, since thousands are slow to draw."""
        bars: list[Bar] = []
        # Faults last, so that they are drawn on top.
        for bar in sorted(self.bars, key=lambda one: (one.kind in FAULTS, one.kind, one.start)):
            if bars and bars[-1].kind == bar.kind and bar.start - bars[-1].end <= within:
                last = bars.pop()
                bar = Bar(last.start, max(last.end, bar.end), bar.kind, last.events + bar.events)
            bars.append(bar)
        return Lane(self.name, bars)


class Timeline(NamedTuple):
    axis: Axis
    sensors: list[Lane]
    links: list[Lane]
    gaps: list[tuple[float, float]]  # the longest times in which no radio could hear
    gap_count: int
    unheard: float  # the seconds of them all

    @classmethod
    def of(cls, history: History, wanted: Filter) -> "Timeline":
        first, last = history.extent() or (time.time(), 0)
        # A running sensor's last second is still on its way.
        until = min(wanted.until, last if last > time.time() - GAP else time.time())
        since = min(wanted.since if math.isfinite(wanted.since) else first, until - SHORTEST)
        wanted = wanted._replace(since=max(wanted.since, since), until=until)
        pixel = (until - since) / FINEST
        spans = history.coverage(wanted._replace(since=since), pixel)
        activity = history.activity(wanted, STRETCHES) if wanted.since <= until else []
        gaps = list(
            _gaps((one for one in spans if one.live and one.state == LISTENING), since, until)
        )
        longest = sorted(gaps, key=lambda gap: gap[0] - gap[1])[:MOST_GAPS]
        return cls(
            Axis("", since, until, tz.tzlocal()),
            [lane.joined(pixel) for lane in _sensor_lanes(spans)],
            [lane.joined(3 * pixel) for lane in _link_lanes(activity)],
            sorted(longest),
            len(gaps),
            sum(end - start for start, end in gaps),
        )


def _sensor_lanes(spans: list[Listening]) -> list[Lane]:
    lanes = defaultdict(list)
    for one in spans:
        kind = one.state if one.live or one.state != LISTENING else "recording"
        lanes[one.sensor].append(Bar(one.start, one.end, kind))
    return [Lane(*one) for one in sorted(lanes.items())] or [Lane("no sensor", [])]


def _link_lanes(activity: list[Activity]) -> list[Lane]:
    bars = defaultdict(list)
    for one in activity:
        bars[one.label or UNKNOWN].append(Bar(one.start, one.end, one.kind, one.events))
    lanes = sorted((Lane(*one) for one in bars.items()), key=lambda one: (-one.events, one.name))
    if len(lanes) <= MOST_LANES:
        return lanes
    rest = lanes[MOST_LANES - 1 :]
    others = Lane(f"{len(rest)} others", [bar for lane in rest for bar in lane.bars])
    return [*lanes[: MOST_LANES - 1], others]


def _gaps(spans: Iterable[Listening], since: float, until: float) -> Iterator[tuple[float, float]]:
    """The spans are in order of their starts."""
    heard_until = since
    for start, end in [*((one.start, one.end) for one in spans), (until, until)]:
        if start - heard_until > GAP:
            yield heard_until, start
        heard_until = max(heard_until, end)
