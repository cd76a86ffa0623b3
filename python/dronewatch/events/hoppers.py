"""Find the controllers that one frame takes for Bluetooth, by the beat that they keep.

A few hops look like anybody's packets. But over a second, a controller sends one length of burst
on many channels, to a clock that is not Bluetooth's.
"""

from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from dronewatch.core.records import Candidate, Detection, FrameRecord, is_cut
from dronewatch.events.beat import fits_bluetooth, has_equal_gaps
from dronewatch.events.evidence import FAINT_DB
from dronewatch.events.likeness import is_near

MEMORY_S = 3.0
MOST_SIGHTINGS, MOST_BURSTS = 200, 48
FEWEST_SIGHTINGS = 8
# What scores under this is plainly of its ambient class. So a hopper can be learned as background.
FAMILIAR = 0.7
MOST_NAMED = 0.25  # of the sightings. With more, the rest are spoilt ones of that link.
SHORTEST = 5  # rows. Shorter bursts all have about one length.
SAME_LENGTH = 0.15
MIDDLE = (0.15, 0.85)  # the bursts, by frequency, that must lie more than a width apart

Emitter = Detection | Candidate


class Burst(NamedTuple):
    start: float  # in rows, on the input's clock
    centre: float  # in columns, from 0 Hz
    length: int
    width: int


class Sighting(NamedTuple):
    time: float
    score: float
    is_named: bool
    bursts: list[Burst]  # the whole ones


class HopperFinder:
    def __init__(self) -> None:
        self._sightings: deque[Sighting] = deque(maxlen=MOST_SIGHTINGS)

    def find(self, record: FrameRecord) -> list[Emitter]:
        """Those of the next frame's emitters that are an unknown hopper's."""
        if record.time is None or not record.sample_count or not record.rate_hz:
            return []
        while self._sightings and not 0 <= record.time - self._sightings[0].time < MEMORY_S:
            self._sightings.popleft()
        row_s = record.sample_count / record.rate_hz / record.rows
        corner = record.time / row_s, (record.freq_hz or 0) / record.rate_hz * record.columns
        emitters: list[Emitter] = [*record.detections, *record.candidates]
        unnamed = []
        for emitter in emitters:
            if bursts := _whole_bursts(emitter, record, *corner):
                is_named = isinstance(emitter, Detection) and emitter.label is not None
                self._sightings.append(Sighting(record.time, emitter.score, is_named, bursts))
                # A faint burst comes in pieces, whose starts say little.
                if not is_named and (emitter.snr_db or 0) >= FAINT_DB:
                    unnamed.append((emitter, max(bursts, key=lambda one: one.length * one.width)))
        return [emitter for emitter, largest in unnamed if self._is_hop(largest, row_s)]

    def _is_hop(self, burst: Burst, row_s: float) -> bool:
        if burst.length < SHORTEST:
            return False
        alike = [
            one._replace(bursts=bursts)
            for one in self._sightings
            if (bursts := _like(burst, one.bursts))
        ]
        if (
            len(alike) < FEWEST_SIGHTINGS
            or median(one.score for one in alike) < FAMILIAR
            or sum(one.is_named for one in alike) > MOST_NAMED * len(alike)
        ):
            return False
        latest = sorted(one for sighting in alike for one in sighting.bursts)[-MOST_BURSTS:]
        starts, centres, *_ = np.array(latest).T
        hops = np.ptp(np.quantile(centres, MIDDLE)) > burst.width
        return bool(hops) and not fits_bluetooth(starts, row_s) and has_equal_gaps(starts)


def _whole_bursts(emitter: Emitter, record: FrameRecord, row: float, column: float) -> list[Burst]:
    return [
        Burst(row + start, column + (low + high) / 2, stop - start, high - low)
        for start, stop, low, high in emitter.boxes
        if 0 < start < stop < record.rows and not is_cut([start, stop, low, high], record.columns)
    ]


def _like(burst: Burst, others: list[Burst]) -> list[Burst]:
    slack = 1 + SAME_LENGTH * burst.length
    return [
        one
        for one in others
        if abs(one.length - burst.length) <= slack and is_near(one.width, burst.width)
    ]
