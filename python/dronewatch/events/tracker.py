"""Turn frame records into events: a link appeared, is still there, is gone."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from dronewatch.core.bands import Band
from dronewatch.recognition.pipeline import Record
from dronewatch.separation.fragments import is_cut

# In seconds with the link's band in view, so that scanning elsewhere forgets nothing.
HALF_LIFE = 2.0
GONE_AFTER = 3.0
UPDATE_EVERY = 5.0
OUT_OF_VIEW = 120.0  # seconds out of view, after which a link is gone all the same
OTHER_BAND = 300e6  # what lies further off is another link, even of the same class
# The evidence that keeps a track alive. Strays alone must not, or the next link would be missed.
STILL_THERE = 0.25
SHORT_INPUT = 20  # frames


class Detection(BaseModel):
    label: str | None
    score: float
    margin: float
    freq_low_hz: float
    freq_high_hz: float
    snr_db: float
    boxes: list[list[int]]

    @property
    def band(self) -> Band:
        return Band(self.freq_low_hz, self.freq_high_hz)


class Heard(BaseModel):
    """What the tracker reads of a frame record."""

    source: str | None
    time: float
    rate_hz: float
    freq_hz: float | None
    columns: int
    live: bool
    detections: list[Detection]

    @property
    def band(self) -> Band:
        centre = self.freq_hz or 0
        return Band(centre - self.rate_hz / 2, centre + self.rate_hz / 2)


@dataclass
class Track:
    first: Heard
    latest: Detection
    last_time: float
    bands: deque[Band] = field(default_factory=lambda: deque(maxlen=100))
    evidence: float = 0.0  # 1 is enough
    fresh: float = 0.0  # the evidence since it last counted as heard
    unheard: float = 0.0
    frames: int = 0
    id: int | None = None  # given when it is first reported
    reported_at: float = 0.0

    @property
    def band(self) -> Band:
        """Over its latest frames, less the widest twentieth, where a stray may have joined it."""
        lows, highs = map(sorted, zip(*self.bands, strict=True))
        return Band(lows[len(lows) // 20], highs[-1 - len(highs) // 20])

    def takes(self, detection: Detection) -> bool:
        return (
            detection.label == self.latest.label and self.band.overlap(detection.band) > -OTHER_BAND
        )

    def wait(self, seconds: float) -> None:
        left = 0.5 ** (seconds / HALF_LIFE)
        self.evidence, self.fresh = self.evidence * left, self.fresh * left
        self.unheard += seconds

    def hear(self, record: Heard, detections: list[Detection]) -> None:
        before = self.latest if self.frames else None
        weights = [_weight(one, before, record.columns) for one in detections]
        self.latest = detections[weights.index(max(weights))]
        self.evidence += max(weights)
        self.fresh += max(weights)
        self.frames += 1
        if self.id is None or max(weights) > 0:
            self.bands.append(self.latest.band)
        if self.id is None:
            self.last_time = record.time
        if self.fresh >= STILL_THERE:
            self.last_time, self.unheard, self.fresh = record.time, 0, 0

    def event(self, kind: str, time: float) -> Record:
        self.reported_at = time
        return {
            "event": kind,
            "id": self.id,
            "label": self.latest.label,
            "source": self.first.source,
            "time": time,
            "first_time": self.first.time,
            "last_time": self.last_time,
            "freq_low_hz": self.band.low,
            "freq_high_hz": self.band.high,
            "snr_db": self.latest.snr_db,
            "frames": self.frames,
            "live": self.first.live,
        }


class Tracker:
    """In each band, it keeps one track for each label, and one for all that is unknown."""

    def __init__(
        self, gone_after: float = GONE_AFTER, ignored: Sequence[Band] = (), min_snr: float = 0
    ) -> None:
        self._gone_after, self._ignored, self._min_snr = gone_after, ignored, min_snr
        self._tracks: list[Track] = []
        self._ids = itertools.count(1)
        self._source: str | None = None
        self._time = -math.inf
        self._frames = 0

    def change_input(self, record: Heard) -> list[Record]:
        """End every track if this record is the first of another input."""
        goes_on = record.source == self._source and record.time > self._time
        return [] if goes_on else self.finish()

    def update(self, record: Heard) -> list[Record]:
        events = self.change_input(record)
        elapsed, self._source, self._time = record.time - self._time, record.source, record.time
        self._frames += 1
        for track in list(self._tracks):
            if track.band.overlap(record.band) > 0:
                track.wait(elapsed)
            unseen = self._time - track.last_time - track.unheard
            if track.unheard > self._gone_after or unseen > OUT_OF_VIEW:
                events += self._end(track)

        detections = [one for one in record.detections if self._counts(one)]
        for label in dict.fromkeys(one.label for one in detections):
            alike = [one for one in detections if one.label == label]
            track = self._track_for(alike[0], record)
            track.hear(record, alike)
            if track.id is None and track.evidence >= 1:
                events.append(self._announce(track))
            elif track.id is not None and self._time - track.reported_at >= UPDATE_EVERY:
                events.append(track.event("updated", self._time))
        return events

    def finish(self) -> list[Record]:
        """End every track, because the input has ended."""
        events = []
        for track in list(self._tracks):
            # A short recording has no more evidence to wait for.
            if track.id is None and self._frames < min(2 * track.frames, SHORT_INPUT):
                events.append(self._announce(track))
            events += self._end(track)
        self._frames = 0
        return events

    def _track_for(self, detection: Detection, record: Heard) -> Track:
        for track in self._tracks:
            if track.takes(detection):
                return track
        self._tracks.append(Track(record, detection, record.time))
        return self._tracks[-1]

    def _counts(self, detection: Detection) -> bool:
        low, high = detection.band
        ignored = sum(max(band.overlap(detection.band), 0) for band in self._ignored)
        is_faint = self._min_snr > 0 and detection.snr_db < self._min_snr
        return not is_faint and ignored <= (high - low) / 2

    def _announce(self, track: Track) -> Record:
        track.id = next(self._ids)
        return track.event("appeared", self._time)

    def _end(self, track: Track) -> list[Record]:
        self._tracks = [other for other in self._tracks if other is not track]
        return [] if track.id is None else [track.event("gone", self._time)]


def _weight(detection: Detection, before: Detection | None, columns: int) -> float:
    """One clear burst is enough. A link near the threshold must be in most frames for seconds."""
    repeats = before is not None and _same_burst(detection, before)
    # Half of a Wi-Fi packet can look like anything, but not like the same link twice running.
    doubt = 0.3 if is_cut(_largest_burst(detection), columns) else 1
    if detection.label is None:
        # Ambient traffic strays out of its class all the time, but not far, and never twice alike.
        return doubt * (0.17 * min(max(detection.score - 1.2, 0), 0.7) + 0.025 * repeats)
    clarity = min(max(math.log(detection.margin) - 0.05, 0), 0.65)
    return 0.03 + (1 if repeats else doubt) * 2.5 * clarity * (1.1 - detection.score) ** 2


def _same_burst(detection: Detection, other: Detection) -> bool:
    """Whether their largest bursts are as long and as wide as each other."""
    (long, wide), before = _size(_largest_burst(detection)), _size(_largest_burst(other))
    return abs(long - before[0]) <= 1 + long / 20 and abs(wide - before[1]) <= 1 + wide / 40


def _largest_burst(detection: Detection) -> list[int]:
    return max(detection.boxes, key=lambda box: math.prod(_size(box)))


def _size(box: list[int]) -> tuple[int, int]:
    start, stop, low, high = box
    return stop - start, high - low
