"""Turn frame records into events: a link appeared, is still there, is gone."""

import itertools
import math
from dataclasses import dataclass, field

from pydantic import BaseModel

from dronewatch.records import Record

# Evidence halves in this many seconds.
HALF_LIFE = 1.0
# An unknown needs more, because ambient traffic strays out of its class all the time.
NEEDED_FOR_NAME, NEEDED_FOR_UNKNOWN = 1.0, 3.5
UPDATE_EVERY = 5.0
GONE_AFTER = 3.0
SHORT_INPUT = 20  # frames


class Detection(BaseModel):
    label: str | None
    score: float
    freq_low_hz: float
    freq_high_hz: float
    snr_db: float
    boxes: list[list[int]]


class Heard(BaseModel):
    """What the tracker reads of a frame record."""

    source: str | None
    time: float
    live: bool
    detections: list[Detection]


@dataclass
class Track:
    label: str | None
    source: str | None
    first_time: float
    last_time: float
    live: bool
    evidence: float = 0.0
    frames: int = 0
    id: int | None = None  # given when it is first reported
    reported_at: float = 0.0
    band: list[float] = field(default_factory=lambda: [math.inf, -math.inf])
    snr_db: float = -math.inf

    def hear(self, time: float, detections: list[Detection]) -> None:
        self.evidence *= 0.5 ** ((time - self.last_time) / HALF_LIFE)
        self.evidence += max(map(_weight, detections))
        self.last_time = time
        self.frames += 1
        self.band[0] = min(self.band[0], *(one.freq_low_hz for one in detections))
        self.band[1] = max(self.band[1], *(one.freq_high_hz for one in detections))
        self.snr_db = max(one.snr_db for one in detections)

    @property
    def convincing(self) -> bool:
        return self.evidence >= (NEEDED_FOR_UNKNOWN if self.label is None else NEEDED_FOR_NAME)

    def event(self, kind: str, time: float) -> Record:
        self.reported_at = time
        return {
            "event": kind,
            "id": self.id,
            "label": self.label,
            "source": self.source,
            "time": time,
            "first_time": self.first_time,
            "last_time": self.last_time,
            "freq_low_hz": self.band[0],
            "freq_high_hz": self.band[1],
            "snr_db": self.snr_db,
            "frames": self.frames,
            "live": self.live,
        }


class Tracker:
    """Keeps one track for each label, and one for all that is unknown."""

    def __init__(
        self, gone_after: float = GONE_AFTER, ignore: object = (), min_snr: float = 0
    ) -> None:
        self.gone_after = gone_after
        self._tracks: dict[str | None, Track] = {}
        self._ids = itertools.count(1)
        self._source: str | None = None
        self._time = -math.inf
        self._frames = 0

    def change_input(self, record: Heard) -> list[Record]:
        return []

    def update(self, record: Heard) -> list[Record]:
        source, time = record.source, record.time
        events = self.finish() if source != self._source or time <= self._time else []
        self._source, self._time = source, time
        self._frames += 1
        for track in list(self._tracks.values()):
            if time - track.last_time > self.gone_after:
                events += self._end(track)
        for label in dict.fromkeys(one.label for one in record.detections):
            track = self._tracks.setdefault(label, Track(label, source, time, time, record.live))
            track.hear(time, [one for one in record.detections if one.label == label])
            if track.id is None and track.convincing:
                events.append(self._announce(track))
            elif track.id is not None and time - track.reported_at >= UPDATE_EVERY:
                events.append(track.event("updated", time))
        return events

    def finish(self) -> list[Record]:
        """End every track, because the input has ended."""
        events = []
        for track in list(self._tracks.values()):
            # A short recording has no more evidence to wait for.
            if track.id is None and self._frames < min(2 * track.frames, SHORT_INPUT):
                events.append(self._announce(track))
            events += self._end(track)
        self._frames = 0
        return events

    def _announce(self, track: Track) -> Record:
        track.id = next(self._ids)
        return track.event("appeared", self._time)

    def _end(self, track: Track) -> list[Record]:
        del self._tracks[track.label]
        return [] if track.id is None else [track.event("gone", self._time)]


def _weight(detection: Detection) -> float:
    """More for a score far from the threshold, and for several bursts."""
    margin = min(abs(1 - detection.score), 0.6) + 0.12
    return margin**2 * math.sqrt(min(len(detection.boxes), 4))
