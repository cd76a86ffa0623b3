"""Links that are heard together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from dronewatch.core.records import Json
from dronewatch.recognition.model import Model
from dronewatch.reports.review.entries import Entry
from dronewatch.reports.review.measures import has_clock

# Less is a chance meeting.
LEAST_SHARE, FEWEST_SIGHTINGS = 0.25, 3
MOST_COMPANIONS = 3

# A class by its number, or a cluster by its label, which a class could also have.
Who = int | str


class Companion(NamedTuple):
    label: str
    share: float  # of the sightings of one of the two, whichever is more often with the other


def companions(entries: Sequence[Entry], model: Model) -> list[list[Companion]]:
    """Those of each entry, closest first. Ambient traffic is no part of an aircraft."""
    everyone = [one.label if one.number is None else one.number for one in entries]
    ambient = {number for number, link in enumerate(model.classes) if link.kind == "ambient"}
    numbers = {
        name: number
        for number, link in enumerate(model.classes)
        for name in (*link.ids, link.label)
    }
    shares: dict[Who, dict[Who, float]] = defaultdict(dict)
    for who, entry, meetings in zip(everyone, entries, _meetings(entries), strict=True):
        heard = entry.heard
        named = Counter[Who](
            number
            for one in heard
            for number in {numbers.get(name) for name in one["beside"]}
            if number is not None
        )
        unnamed = Counter[Who]({everyone[index]: count for index, count in meetings.items()})
        for other, count in (named | unnamed).items():
            enough = count >= max(FEWEST_SIGHTINGS, LEAST_SHARE * len(heard))
            if enough and other != who and ambient.isdisjoint([who, other]):
                share = max(count / len(heard), shares[who].get(other, 0))
                shares[who][other] = shares[other][who] = share

    def companion(who: Who, share: float) -> Companion:
        return Companion(who if isinstance(who, str) else model.classes[who].label, share)

    return [
        [companion(*one) for one in Counter(shares[who]).most_common(MOST_COMPANIONS)]
        for who in everyone
    ]


def _meetings(entries: Sequence[Entry]) -> list[dict[int, int]]:
    """For each entry, how many of its sightings were at a moment of each other one."""
    moments = [Counter(map(_moment, one.heard)) for one in entries]
    if not any(moments):
        return [{} for _ in entries]
    counts = sparse.csr_matrix(DictVectorizer(dtype=int).fit_transform(moments))
    return [dict(zip(row.indices, row.data, strict=True)) for row in counts @ counts.sign().T]


def _moment(sighting: Json) -> str:
    """A second, since only a sample of the frames is kept. With no clock, times can repeat."""
    return f"at {int(sighting['time'])}" if has_clock(sighting) else f"in {sighting['frame']}"
