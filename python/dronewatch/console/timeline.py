"""The history as lanes along one axis of time: one for each sensor, and one for each link."""

from collections import Counter, defaultdict
from typing import NamedTuple

from dateutil import tz

from dronewatch.core.records import LISTENING
from dronewatch.events.health import FAULTS
from dronewatch.history.filters import Filter
from dronewatch.history.gaps import FINEST, Hearing
from dronewatch.history.reader import History
from dronewatch.history.records import Activity, Listening
from dronewatch.recognition.naming import UNKNOWN
from dronewatch.reports.drawing import Axis

STRETCHES = 100  # of the axis, in each of which a link has one bar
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
    hearing: Hearing
    sensors: list[Lane]
    links: list[Lane]

    @classmethod
    def of(cls, history: History, wanted: Filter) -> "Timeline":
        since, until, spans, _ = hearing = Hearing.of(history, wanted)
        wanted, pixel = (
            wanted._replace(since=max(wanted.since, since), until=until),
            (until - since) / FINEST,
        )
        activity = history.activity(wanted, STRETCHES) if wanted.since <= until else []
        return cls(
            Axis("", since, until, tz.tzlocal()),
            hearing,
            [lane.joined(pixel) for lane in _sensor_lanes(spans)],
            [lane.joined(3 * pixel) for lane in _link_lanes(activity)],
        )

    @property
    def longest_gaps(self) -> list[tuple[float, float]]:
        return sorted(sorted(self.hearing.gaps, key=lambda gap: gap[0] - gap[1])[:MOST_GAPS])


def _sensor_lanes(spans: list[Listening]) -> list[Lane]:
    """Two radios under one name have a lane each, or one would cover the other's gaps."""
    radios = Counter(name for name, _ in {(one.sensor, one.source) for one in spans if one.live})
    lanes = defaultdict(list)
    for one in spans:
        name = f"{one.sensor}, {one.source}" if one.live and radios[one.sensor] > 1 else one.sensor
        kind = one.state if one.live or one.state != LISTENING else "recording"
        lanes[name].append(Bar(one.start, one.end, kind))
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
