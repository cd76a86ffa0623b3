"""What is known of one link that is, or may be, on the air."""

import math
import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dronewatch.core.bands import Band
from dronewatch.core.records import (
    LISTENING,
    Detection,
    Event,
    EventKind,
    FrameRecord,
    Origin,
)
from dronewatch.events.evidence import weight
from dronewatch.events.likeness import Shape, is_on_one_channel

UPDATE_EVERY, UPDATE_ON_CHANGE = 5.0, 1.0  # the second, when the sensor's state has changed
OTHER_BAND = 300e6  # what lies further off is another link, even of the same class
# The evidence that keeps a track alive. Strays alone must not, or the next link would be missed.
STILL_THERE = 0.25
SETTLED = 10  # frames running on one channel, after which a link is taken not to hop
MOST_LEVELS = 60  # in one event


class Sighting(NamedTuple):
    record: FrameRecord
    detections: list[Detection]  # those of one link


@dataclass(eq=False)
class Track:
    first: Origin  # of its first frame, without that frame's detections and levels
    latest: Detection
    first_time: float
    last_time: float
    # Over its latest frames, less the widest twentieth, where a stray may have joined it.
    band: Band
    bands: deque[Band] = field(default_factory=lambda: deque(maxlen=100))
    shapes: deque[Shape] = field(default_factory=lambda: deque(maxlen=25))
    stayed: int = 0  # frames running on one channel
    together: int = 0  # frames beside a stronger unknown link, in its usual shape
    evidence: float = 0.0  # 1 is enough
    fresh: float = 0.0  # the evidence since it last counted as heard
    unheard: float = 0.0  # seconds in view since then
    silence: float = 0.0  # the part of them in frames without the link
    away: float = 0.0  # seconds out of view since it counted as heard
    frames: int = 0
    id: int | None = None  # given when it is first reported
    reported_at: float = 0.0
    reported_state: str = LISTENING
    friendly: bool = False
    class_id: str | None = None
    peak_db: float = -math.inf
    # The highest SNR in each second since its first time. A report takes them.
    levels: dict[int, float] = field(default_factory=dict)
    sighting: Sighting | None = None  # the latest

    @property
    def usual_shape(self) -> Shape:
        return Shape(*map(statistics.median_low, zip(*self.shapes, strict=True)))

    def takes(self, detection: Detection) -> bool:
        return (
            detection.label == self.latest.label
            and self.band.overlap(band_of(detection)) > -OTHER_BAND
        )

    def follow_name(self, detections: list[Detection]) -> None:
        """A class that is named or merged while its link is on the air raises no second event."""
        for one in detections:
            if one.label != self.latest.label and self.class_id in one.class_ids:
                self.latest = replace(self.latest, label=one.label)
                self.reported_at = -math.inf

    def pick(
        self, detections: list[Detection], record: FrameRecord, fits: Callable[[Shape, Shape], bool]
    ) -> list[Detection]:
        """Those that can be its own. Unknowns go by their bursts and their place."""
        alike = list(filter(self.takes, detections))
        if self.latest.label is not None or not alike:
            return alike
        usual = self.usual_shape if self.shapes else Shape.of(self.latest, record.columns)
        alike = [one for one in alike if fits(usual, Shape.of(one, record.columns))]
        is_settled = self.stayed >= SETTLED and self.band.overlap(view_of(record)) > 0
        if is_settled or any(map(self._stays, alike)):
            return [one for one in alike if band_of(self.latest).overlap(band_of(one)) > 0]
        return alike

    def is_hidden_in(self, record: FrameRecord) -> bool:
        """By a fault of the sensor. One that it was found in spite of does not hide it."""
        return self.id is not None and record.fault not in (None, self.first.fault)

    def is_due(self, time: float, state: str) -> bool:
        every = UPDATE_EVERY if state == self.reported_state else UPDATE_ON_CHANGE
        return self.id is not None and time - self.reported_at >= every

    def shift(self, seconds: float) -> None:
        self.first_time += seconds
        self.last_time += seconds
        self.reported_at += seconds

    def wait(self, seconds: float, silent: float, half_life: float) -> None:
        left = 0.5 ** (seconds / half_life)
        self.evidence, self.fresh = self.evidence * left, self.fresh * left
        self.unheard += seconds
        self.silence += silent

    def add(self, time: float, record: FrameRecord, detections: list[Detection]) -> None:
        time, self.sighting = max(time, self.first_time), Sighting(record, detections)
        shapes = [Shape.of(one, record.columns) for one in detections]
        weights = [weight(*pair, self.shapes) for pair in zip(detections, shapes, strict=True)]
        best = weights.index(max(weights))
        self.stayed = self.stayed + 1 if self._stays(detections[best]) else 0
        self.latest = detections[best]
        self.shapes.append(shapes[best])
        self.evidence += max(weights)
        self.fresh += max(weights)
        self.frames += 1
        self._add_level(int(time - self.first_time), self.latest.snr_db or 0.0)
        if self.latest.score < 1:  # a faint sighting does not say
            self.friendly = self.latest.friendly
            self.class_id = next(iter(self.latest.class_ids), None)
        if self.id is None or max(weights) > 0:
            self.bands.append(band_of(self.latest))
            lows, highs = map(sorted, zip(*self.bands, strict=True))
            self.band = Band(lows[len(lows) // 20], highs[-1 - len(highs) // 20])
        if self.id is None:
            self.last_time, self.away = time, 0
        if self.fresh >= STILL_THERE:
            self.last_time, self.unheard, self.silence, self.away, self.fresh = time, 0, 0, 0, 0

    def event(self, kind: EventKind, time: float, state: str, sensor: str) -> Event:
        assert self.id is not None
        return Event(
            event=kind,
            id=self.id,
            label=self.latest.label,
            source=self.first.source,
            time=max(time, self.first_time),
            first_time=self.first_time,
            last_time=self.last_time,
            freq_low_hz=self.band.low,
            freq_high_hz=self.band.high,
            snr_db=self.latest.snr_db or 0.0,
            frames=self.frames,
            live=self.first.live,
            state=state,
            sensor=sensor,
            friendly=self.friendly,
            peak_snr_db=self.peak_db,
            levels=[list(one) for one in self.levels.items()],
        )

    def _add_level(self, second: int, snr_db: float) -> None:
        self.peak_db = max(self.peak_db, snr_db)
        self.levels[second] = max(self.levels.get(second, snr_db), snr_db)
        if len(self.levels) > MOST_LEVELS:
            del self.levels[min(self.levels)]

    def _stays(self, detection: Detection) -> bool:
        return (
            band_of(self.latest).overlap(band_of(detection)) > 0
            and is_on_one_channel(detection)
            and is_on_one_channel(self.latest)
        )


def view_of(record: FrameRecord) -> Band:
    centre, half = record.freq_hz or 0, (record.rate_hz or 0) / 2
    return Band(centre - half, centre + half)


def band_of(detection: Detection) -> Band:
    return Band(detection.freq_low_hz or 0, detection.freq_high_hz or 0)
