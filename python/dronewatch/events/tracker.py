"""Turn frame records into events: a link appeared, is still there, is gone."""

import itertools
import math
import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from dronewatch.core.bands import Band, Bands, as_bands
from dronewatch.core.records import LISTENING, STOPPED, Detection, Event, EventKind, FrameRecord
from dronewatch.core.validation import public
from dronewatch.errors import DronewatchError
from dronewatch.events.clock import StepFinder
from dronewatch.events.evidence import as_faint_sighting, weight
from dronewatch.events.likeness import Shape, is_on_one_channel, join_pieces

# In seconds with the link's band in view, so that scanning elsewhere forgets nothing.
HALF_LIFE = 2.0
GONE_AFTER = 3.0
UPDATE_EVERY, UPDATE_ON_CHANGE = 5.0, 1.0  # the second, when the sensor's state has changed
# Evidence comes once a frame, so with long frames the half-life is at least this many of them.
HALF_LIFE_FRAMES = 32
OUT_OF_VIEW = 120.0  # seconds out of view, after which a link is gone all the same
OTHER_BAND = 300e6  # what lies further off is another link, even of the same class
# The evidence that keeps a track alive. Strays alone must not, or the next link would be missed.
STILL_THERE = 0.25
HALF_LIVES_TO_GAIN_IT = 1.5
SHORT_INPUT = 20  # frames
SETTLED = 10  # frames running on one channel, after which a link is taken not to hop
# One link can look like two, but not at the same time. So a second unknown link must be heard
# beside the first, in so many frames and in this share of its own, and needs more evidence.
TOGETHER, SHARE_TOGETHER, SECOND_EVIDENCE = 10, 0.25, 1.5


@dataclass(eq=False)
class Track:
    first: FrameRecord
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

    @property
    def usual_shape(self) -> Shape:
        return Shape(*map(statistics.median_low, zip(*self.shapes, strict=True)))

    def takes(self, detection: Detection) -> bool:
        return (
            detection.label == self.latest.label
            and self.band.overlap(_band(detection)) > -OTHER_BAND
        )

    def pick(
        self, detections: list[Detection], record: FrameRecord, fits: Callable[[Shape, Shape], bool]
    ) -> list[Detection]:
        """Those that can be its own. Unknowns go by their bursts and their place."""
        alike = list(filter(self.takes, detections))
        if self.latest.label is not None or not alike:
            return alike
        usual = self.usual_shape if self.shapes else Shape.of(self.latest, record.columns)
        alike = [one for one in alike if fits(usual, Shape.of(one, record.columns))]
        is_settled = self.stayed >= SETTLED and self.band.overlap(_view(record)) > 0
        if is_settled or any(map(self._stays, alike)):
            return [one for one in alike if _band(self.latest).overlap(_band(one)) > 0]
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

    def add(self, time: float, columns: int, detections: list[Detection]) -> None:
        shapes = [Shape.of(one, columns) for one in detections]
        weights = [weight(*pair, self.shapes) for pair in zip(detections, shapes, strict=True)]
        best = weights.index(max(weights))
        self.stayed = self.stayed + 1 if self._stays(detections[best]) else 0
        self.latest = detections[best]
        self.shapes.append(shapes[best])
        self.evidence += max(weights)
        self.fresh += max(weights)
        self.frames += 1
        if self.id is None or max(weights) > 0:
            self.bands.append(_band(self.latest))
            lows, highs = map(sorted, zip(*self.bands, strict=True))
            self.band = Band(lows[len(lows) // 20], highs[-1 - len(highs) // 20])
        if self.id is None:
            self.last_time, self.away = time, 0
        if self.fresh >= STILL_THERE:
            self.last_time, self.unheard, self.silence, self.away, self.fresh = time, 0, 0, 0, 0

    def event(self, kind: EventKind, time: float, state: str) -> Event:
        assert self.id is not None
        self.reported_at, self.reported_state = time, state
        return Event(
            event=kind,
            id=self.id,
            label=self.latest.label,
            source=self.first.source,
            time=time,
            first_time=self.first_time,
            last_time=self.last_time,
            freq_low_hz=self.band.low,
            freq_high_hz=self.band.high,
            snr_db=self.latest.snr_db or 0.0,
            frames=self.frames,
            live=self.first.live,
            state=state,
        )

    def _stays(self, detection: Detection) -> bool:
        return (
            _band(self.latest).overlap(_band(detection)) > 0
            and is_on_one_channel(detection)
            and is_on_one_channel(self.latest)
        )


Shares = dict[Track, list[Detection]]


class Tracker:
    """Frame records in, events out. Each band has a track for each label and each unknown link.

    A link is gone after `gone_after` seconds of silence in which the sensor could hear. What lies
    mostly in the bands to `ignore`, as text or as pairs of Hz, or is under `min_snr` dB, raises no
    event.
    """

    @public
    def __init__(
        self,
        gone_after: Annotated[float, Field(ge=0)] = GONE_AFTER,
        ignore: Bands = (),
        min_snr: float = 0,
    ) -> None:
        self._gone_after, self._ignore, self._min_snr = gone_after, as_bands(ignore), min_snr
        self._tracks: list[Track] = []
        self._ids = itertools.count(1)
        self._source: str | None = None
        self._time, self._state = -math.inf, LISTENING
        self._steps = StepFinder()
        self._frames = 0

    def change_input(self, record: FrameRecord) -> list[Event]:
        """End every track if this record is the first of another input."""
        is_later = _timing(record)[0] > self._time or self._steps.follows(record)
        return [] if is_later and record.source == self._source else self.finish()

    def update(self, record: FrameRecord) -> list[Event]:
        """The events that this frame gives rise to."""
        events, (time, length) = self.change_input(record), _timing(record)
        elapsed, self._source, self._time = time - self._time, record.source, time
        self._frames, self._state = self._frames + 1, record.fault or LISTENING
        step = self._steps.step_before(record, elapsed)
        # A gap is no silence. In a recording it is time out of view, and from a radio a fault.
        gap = 0 if record.live else max(elapsed - length, 0)
        named = {track.latest.label for track in self._tracks}
        heard = filter(self._counts, record.detections)
        detections = [as_faint_sighting(one, named) for one in heard]
        unknown = [one for one in detections if one.label is None]
        detections = _rest(detections, unknown) + join_pieces(unknown)
        half_life = max(HALF_LIFE, HALF_LIFE_FRAMES * length)
        here = self._share_out(detections, record)
        for track in list(self._tracks):
            track.shift(step)
            track.away += gap
            if track.band.overlap(_view(record)) <= 0:
                track.away += length
            elif track in here or not track.is_hidden_in(record):
                track.wait(length, length * (track not in here), half_life)
            elif track.is_due(time, self._state):
                events.append(track.event("updated", time, self._state))
            if (
                track.silence > self._gone_after
                or track.unheard > max(self._gone_after, HALF_LIVES_TO_GAIN_IT * half_life)
                or track.away > OUT_OF_VIEW
            ):
                events += self._end(track)

        here = {track: own for track, own in here.items() if track in self._tracks}
        here |= self._start_tracks(_rest(detections, [*itertools.chain(*here.values())]), record)
        unknowns = [track for track in here if track.latest.label is None]
        for track, own in here.items():
            track.add(time, record.columns, own)
            track.together += track in unknowns[1:] and track.shapes[-1].repeats(track.usual_shape)
            if track.id is None and track.evidence >= 1 and self._stands_apart(track):
                events.append(self._announce(track))
            elif track.is_due(time, self._state):
                events.append(track.event("updated", time, self._state))
        return events

    def finish(self) -> list[Event]:
        """End every track, because the input has ended."""
        events = []
        for track in self._strongest_first():
            # A short recording has no more evidence to wait for.
            is_short = self._frames < min(2 * track.frames, SHORT_INPUT)
            if track.id is None and is_short and self._stands_apart(track):
                events.append(self._announce(track))
        self._state = STOPPED
        for track in list(self._tracks):
            events += self._end(track)
        self._frames = 0
        return events

    def _share_out(self, detections: list[Detection], record: FrameRecord) -> Shares:
        """Each track's detections. The strongest track picks first, so a link keeps to one."""
        shares: Shares = {}
        tracks = self._strongest_first()
        is_reported = any(track.id and track.latest.label is None for track in tracks)
        # A track that finds nothing like it asks for less, or a ragged link's evidence would
        # scatter. Once an unknown is reported, that would only help strays to a second event.
        for fits, asking in [
            (Shape.is_like, tracks),
            (Shape.is_as_wide_as, tracks),
            (lambda *_: True, [] if is_reported else tracks),
        ]:
            for track in asking:
                if track not in shares and (own := track.pick(detections, record, fits)):
                    shares[track] = own
                    detections = _rest(detections, own)
        return shares

    def _start_tracks(self, left: list[Detection], record: FrameRecord) -> Shares:
        shares: Shares = {}
        while left:
            first = max(left, key=lambda one: one.score)
            track = Track(record, first, self._time, self._time, _band(first))
            self._tracks.append(track)
            shares[track] = track.pick(left, record, Shape.is_like) or [first]
            left = _rest(left, shares[track])
        return shares

    def _strongest_first(self) -> list[Track]:
        return sorted(self._tracks, key=lambda track: (track.id is None, -track.evidence))

    def _stands_apart(self, track: Track) -> bool:
        """From the links of its band that are reported already."""
        if not any(other.id and other.takes(track.latest) for other in self._tracks):
            return True
        often = max(TOGETHER, SHARE_TOGETHER * track.frames)
        return track.together >= often and track.evidence >= SECOND_EVIDENCE

    def _counts(self, detection: Detection) -> bool:
        low, high = _band(detection)
        ignored = sum(max(band.overlap(_band(detection)), 0) for band in self._ignore)
        is_faint = self._min_snr > 0 and (detection.snr_db or 0) < self._min_snr
        return not is_faint and ignored <= (high - low) / 2

    def _announce(self, track: Track) -> Event:
        track.id = next(self._ids)
        return track.event("appeared", self._time, self._state)

    def _end(self, track: Track) -> list[Event]:
        self._tracks = [other for other in self._tracks if other is not track]
        return [] if track.id is None else [track.event("gone", self._time, self._state)]


def _timing(record: FrameRecord) -> tuple[float, float]:
    """Its time and its length, in seconds."""
    if not isinstance(record, FrameRecord):
        raise DronewatchError(
            f"The tracker takes one FrameRecord at a time, not {type(record).__name__}. For a"
            " dictionary, use FrameRecord.from_dict."
        )
    if record.time is None or not record.rate_hz or not record.sample_count:
        raise DronewatchError(
            f"{record.source or 'A frame'} has no time, so it cannot be tracked. Events need"
            " samples, not ready spectrograms."
        )
    return record.time, record.sample_count / record.rate_hz


def _view(record: FrameRecord) -> Band:
    centre, half = record.freq_hz or 0, (record.rate_hz or 0) / 2
    return Band(centre - half, centre + half)


def _band(detection: Detection) -> Band:
    return Band(detection.freq_low_hz or 0, detection.freq_high_hz or 0)


def _rest(detections: list[Detection], taken: list[Detection]) -> list[Detection]:
    return [one for one in detections if one not in taken]
