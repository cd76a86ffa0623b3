"""What is said of each class or cluster that is up for review."""

from collections.abc import Sequence
from typing import NamedTuple

from dronewatch.recognition.model import Model
from dronewatch.reports.review import measures
from dronewatch.reports.review.cooccurrence import Companion, companions
from dronewatch.reports.review.entries import Entry, Nearest, nearest_known
from dronewatch.reports.review.measures import Fact
from dronewatch.reports.review.views import burst_sizes
from dronewatch.site.discoveries import Discovery


class Link(NamedTuple):
    id: str
    heard: str | None
    facts: list[Fact]


class Card(NamedTuple):
    entry: Entry
    links: list[Link]
    nearest: list[Nearest]
    companions: list[Companion]


def cards(
    entries: Sequence[Entry],
    among: Sequence[Entry],
    model: Model,
    measured: dict[str, Link] | None = None,
) -> list[Card]:
    """`among` is all that they may have been heard with, themselves included.

    `measured` keeps each link by its id for the next call, since a discovery never changes.
    """
    measured = {} if measured is None else measured
    for link in (link for one in entries for link in one.links if link.id not in measured):
        measured[link.id] = _link(link, model)
    heard_with = dict(zip(among, companions(among, model), strict=True))
    return [
        Card(
            one,
            [measured[link.id] for link in one.links],
            nearest_known(one, model),
            heard_with[one],
        )
        for one in entries
    ]


def _link(found: Discovery, model: Model) -> Link:
    heard = measures.comparable(found.heard)
    facts = list(measures.band(heard))
    if found.views and model.separator.finds_bursts:
        sizes = [burst_sizes(model.stored_view(one)) for one in found.views]
        facts += measures.bursts(sizes, measures.pixel_of(heard, model.geometry))
    facts += measures.strength(heard)
    if found.stability is not None:
        facts.append(Fact("Stability", f"{found.stability:.2f}", "from 0 to 1"))
    when = f"{measures.count(heard)} {measures.occasion(heard)}" if heard else None
    return Link(found.id, when, facts)
