"""Find what may have been a drone among the emitters of a survey of the background."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers
from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.core.records import Origin
from dronewatch.discovery.beat import WINDOW, keeps_a_beat
from dronewatch.discovery.clustering import cluster
from dronewatch.recognition.model import Model
from dronewatch.site.pool import Pooled

SPELL = 20  # frames
AWAY, BUSY = 0.1, 0.4  # shares of a spell's frames
VISITING = 0.25  # the share of spells that a visitor is away for
CLEAR_SCORE, CLEAR_MARGIN = 0.6, 1.3
CEASELESS = 0.8  # the share of the time
# What flies does not keep one level for so many seconds, so that is part of the place.
FIXTURE_S, STEADY_DB, PARTS = 20.0, 4.0, 10


class Sighting(NamedTuple):
    """One emitter in one frame."""

    frame: int  # its place in the survey
    embedding: Embeddings
    view: bytes
    name: int | None  # the class that accepted it
    score: float
    margin: float
    freq_hz: float
    snr_db: float
    rows: Numbers  # each burst's start and stop
    is_hopper: bool = False  # by its beat, though the gate may take it for ambient traffic


class Flight(NamedTuple):
    label: str | None
    members: Numbers  # of the sightings
    is_fixture: bool = False  # it is like a link, but has shown that it belongs to the place


def find_flights(
    sightings: Sequence[Sighting], origins: Sequence[Origin], model: Model
) -> Iterator[Flight]:
    """`origins` are those of all the survey's frames."""
    names = np.array([-1 if one.name is None else one.name for one in sightings])
    for number in np.unique(names[names >= 0]).tolist():
        members, link = np.flatnonzero(names == number), model.classes[number]
        if link.kind != "ambient" and not _is_lookalike([sightings[n] for n in members], origins):
            yield Flight(link.label, members)

    # Such a hopper lies too near to ambient traffic to stand out as a cluster.
    if hops := [one for one in sightings if one.is_hopper]:
        members = np.flatnonzero([one.is_hopper for one in sightings])
        yield Flight(None, members, _is_fixture(hops, origins))

    unknown = np.flatnonzero(names < 0)
    if len(unknown) >= MIN_CLUSTER:
        for found in cluster(_pooled([sightings[n] for n in unknown]), model, MIN_CLUSTER).clusters:
            members = unknown[found.members]
            heard = [sightings[n] for n in members]
            if _is_visitor(_presence(heard, origins)):
                yield Flight(None, members)
            elif keeps_a_beat(_starts(heard, origins)):
                yield Flight(None, members, _is_fixture(heard, origins))
            elif (
                len(heard) >= PARTS * SPELL
                and _is_ceaseless(heard, origins)
                and not _keeps_its_level(heard)
            ):
                yield Flight(None, members)


def _is_lookalike(named: list[Sighting], origins: Sequence[Origin]) -> bool:
    """Whether it is ambient traffic that takes a link's name. In doubt, it is the link."""
    score, margin = np.median([(one.score, one.margin) for one in named], axis=0)
    presence, starts = _presence(named, origins), _starts(named, origins)
    if score < CLEAR_SCORE or len(starts) < MIN_CLUSTER or _is_visitor(presence):
        return False
    # Bluetooth keeps a beat too, but takes a name only now and then, and narrowly.
    if presence.max() < BUSY:
        return bool(margin < CLEAR_MARGIN)
    # Analogue video needs no beat, because it never pauses.
    return not (_is_ceaseless(named, origins) or keeps_a_beat(starts))


def _is_ceaseless(heard: list[Sighting], origins: Sequence[Origin]) -> bool:
    duties = [np.diff(one.rows).sum() / origins[one.frame].rows for one in heard]
    return bool(np.median(duties) >= CEASELESS)


def _is_visitor(presence: np.ndarray) -> bool:
    return bool(presence.max() >= BUSY and np.mean(presence <= AWAY) >= VISITING)


def _is_fixture(heard: list[Sighting], origins: Sequence[Origin]) -> bool:
    seconds = sum((one.sample_count or 0) / (one.rate_hz or 1) for one in origins)
    parts = np.array([one.frame for one in heard]) * PARTS // len(origins)
    counts = np.bincount(parts, minlength=PARTS)
    return seconds >= FIXTURE_S and counts.min() > AWAY * counts.max() and _keeps_its_level(heard)


def _keeps_its_level(heard: list[Sighting]) -> bool:
    parts = np.array_split([one.snr_db for one in heard], min(PARTS, len(heard)))
    return bool(np.ptp(list(map(np.median, parts))) < STEADY_DB)


def _presence(heard: list[Sighting], origins: Sequence[Origin]) -> np.ndarray:
    """The share of each spell's frames that hold it. Tunings that never do are left out."""
    frames = sorted({one.frame for one in heard})
    tunings = np.array([one.freq_hz or 0 for one in origins])
    holds = np.isin(np.arange(len(origins)), frames)[np.isin(tunings, tunings[frames])]
    return np.array([one.mean() for one in np.array_split(holds, max(len(holds) // SPELL, 1))])


def _starts(heard: list[Sighting], origins: Sequence[Origin]) -> Numbers:
    """In rows of its input, with the inputs far apart. A burst that a frame cuts has no start."""
    inputs: dict[str | None, int] = {}
    starts = []
    for one in heard:
        origin = origins[one.frame]
        first = (origin.sample_start or 0) * origin.rows // (origin.sample_count or 1)
        first += inputs.setdefault(origin.source, len(inputs)) * WINDOW**2
        starts.append(first + one.rows[one.rows[:, 0] > 1, 0])
    return np.concatenate(starts)


def _pooled(heard: list[Sighting]) -> Pooled:
    frames, freqs = np.array([one.frame for one in heard]), np.array([one.freq_hz for one in heard])
    embeddings, hosts = np.array([one.embedding for one in heard]), np.full(len(heard), None)
    return Pooled(np.arange(len(heard)), frames, embeddings, hosts, frames, freqs)
