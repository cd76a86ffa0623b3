"""Turn frame records into events: a link appeared, is still there, is gone."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated

from pydantic import Field

from dronewatch.core.bands import Bands, as_bands
from dronewatch.core.names import event_ids, sensor_name
from dronewatch.core.records import (
    LISTENING,
    STOPPED,
    Detection,
    Event,
    EventKind,
    FrameRecord,
    Origin,
)
from dronewatch.core.validation import public
from dronewatch.errors import DronewatchError
from dronewatch.events.clock import StepFinder
from dronewatch.events.evidence import Confirmed, as_faint_sighting, masking_link
from dronewatch.events.hoppers import HopperFinder
from dronewatch.events.likeness import Shape, join_pieces
from dronewatch.events.track import Sighting, Track, band_of, view_of

# In seconds with the link's band in view, so that scanning elsewhere forgets nothing.
HALF_LIFE = 2.0
GONE_AFTER = 3.0
# Evidence comes once a frame, so with long frames the half-life is at least this many of them.
HALF_LIFE_FRAMES = 32
OUT_OF_VIEW = 120.0  # seconds out of view, after which a link is gone all the same
HALF_LIVES_TO_GAIN_IT = 1.5
SHORT_INPUT = 20  # frames
# One link can look like two, but not at the same time. So a second unknown link must be heard
# beside the first, in so many frames and in this share of its own, and needs more evidence.
TOGETHER, SHARE_TOGETHER, SECOND_EVIDENCE = 10, 0.25, 1.5


Shares = dict[Track, list[Detection]]


class Tracker:
    """Frame records in, events out. Each band has a track for each label and each unknown link.

    A link is gone after `gone_after` seconds of silence in which the sensor could hear. What lies
    mostly in the bands to `ignore`, as text or as pairs of Hz, or is under `min_snr` dB, raises no
    event. `name` is the sensor's, by default the computer's.
    """

    @public
    def __init__(
        self,
        gone_after: Annotated[float, Field(ge=0)] = GONE_AFTER,
        ignore: Bands = (),
        min_snr: float = 0,
        name: str = "",
    ) -> None:
        self.name = sensor_name(name)
        # By id, of the links that have appeared since the last update began.
        self.sightings: dict[int, Sighting] = {}
        self._gone_after, self._ignore, self._min_snr = gone_after, as_bands(ignore), min_snr
        self._tracks: list[Track] = []
        self._ids = event_ids()
        self._source: str | None = None
        self._time, self._state = -math.inf, LISTENING
        self._steps, self._hoppers = StepFinder(), HopperFinder()
        self._frames = 0

    def change_input(self, record: FrameRecord) -> list[Event]:
        """End every track if this record is the first of another input."""
        is_later = _timing(record)[0] > self._time or self._steps.follows(record)
        return [] if is_later and record.source == self._source else self.finish()

    def update(self, record: FrameRecord) -> list[Event]:
        """The events that this frame gives rise to."""
        self.sightings = {}
        events, (time, length) = self.change_input(record), _timing(record)
        elapsed, self._source, self._time = time - self._time, record.source, time
        self._frames, self._state = self._frames + 1, record.fault or LISTENING
        step = self._steps.step_before(record, elapsed)
        # A gap is no silence. In a recording it is time out of view, and from a radio a fault.
        gap = 0 if record.live else max(elapsed - length, 0)
        for track in self._tracks:
            track.follow_name(record.detections)
        named = {track.latest.label for track in self._tracks}
        heard = filter(self._counts, self._heard_in(record))
        detections = [as_faint_sighting(one, named) for one in heard]
        unknown = [one for one in detections if one.label is None]
        detections = _rest(detections, unknown) + join_pieces(unknown)
        half_life = max(HALF_LIFE, HALF_LIFE_FRAMES * length)
        here = self._share_out(detections, record)
        for track in list(self._tracks):
            track.shift(step)
            track.away += gap
            if track.band.overlap(view_of(record)) <= 0:
                track.away += length
            elif track in here or not track.is_hidden_in(record):
                track.wait(length, length * (track not in here), half_life)
            elif track.is_due(time, self._state):
                events.append(self._report(track, "updated"))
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
            track.add(time, record, own)
            track.together += track in unknowns[1:] and track.shapes[-1].repeats(track.usual_shape)
            if track.id is None and track.evidence >= 1 and self._stands_apart(track):
                events.append(self._announce(track))
            elif track.is_due(time, self._state):
                events.append(self._report(track, "updated"))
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
        self._frames, self._hoppers = 0, HopperFinder()
        return events

    def on_air(self) -> list[Event]:
        """What an update of each link would say now."""
        reported = (track for track in self._tracks if track.id)
        return [track.event("updated", self._time, self._state, self.name) for track in reported]

    def _heard_in(self, record: FrameRecord) -> list[Detection]:
        """Its detections, and what only the frames before it show."""
        hoppers = self._hoppers.find(record)
        confirmed = (Confirmed.of(one, record) for one in hoppers + masking_link(record))
        return [*_rest(record.detections, hoppers), *confirmed]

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
            track = Track(_origin(record), first, self._time, self._time, band_of(first))
            self._tracks.append(track)
            shares[track] = track.pick(left, record, Shape.is_like) or [first]
            row = min(box[0] for one in shares[track] for box in one.boxes)
            track.first_time += row / record.rows * _timing(record)[1]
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
        low, high = band_of(detection)
        ignored = sum(max(band.overlap(band_of(detection)), 0) for band in self._ignore)
        is_faint = self._min_snr > 0 and (detection.snr_db or 0) < self._min_snr
        return not is_faint and ignored <= (high - low) / 2

    def _announce(self, track: Track) -> Event:
        track.id = next(self._ids)
        assert track.sighting
        self.sightings[track.id] = track.sighting
        return self._report(track, "appeared")

    def _report(self, track: Track, kind: EventKind) -> Event:
        event = track.event(kind, self._time, self._state, self.name)
        track.reported_at, track.reported_state, track.levels = self._time, self._state, {}
        return event

    def _end(self, track: Track) -> list[Event]:
        self._tracks = [other for other in self._tracks if other is not track]
        return [] if track.id is None else [self._report(track, "gone")]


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


def _origin(record: FrameRecord) -> Origin:
    return Origin(*(getattr(record, one.name) for one in fields(Origin)))


def _rest(detections: list[Detection], taken: Sequence[object]) -> list[Detection]:
    return [one for one in detections if one not in taken]
