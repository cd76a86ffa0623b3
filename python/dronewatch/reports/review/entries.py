"""What there is to review: a site's discovered classes, and the clusters in its pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, sample_evenly, sample_list
from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.core.records import Json
from dronewatch.discovery.clustering import Clustering, Curve, curve
from dronewatch.discovery.new_classes import describe
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import ABSENT, Model
from dronewatch.site import Site
from dronewatch.site.discoveries import Discovery
from dronewatch.site.pool import Pooled
from dronewatch.site.sightings import whereabouts

EXAMPLES = 15
# Of each class and cluster, and of the rest of the pool, when they are clustered again.
RECLUSTERED, RECLUSTERED_STRAYS = 60, 1000


class Nearest(NamedTuple):
    label: str
    thresholds: float  # the distance, in that class's thresholds


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    kind: str  # that of its class, or "waiting"
    number: int | None  # of its class. A cluster in the pool has none.
    links: list[Discovery]  # several if it was merged. One whose record is lost has no sightings.
    views: list[bytes]
    embeddings: Embeddings

    @property
    def heard(self) -> list[Json]:
        return [sighting for link in self.links for sighting in link.heard]

    @property
    def anchor(self) -> str:
        """Its place in a page. A class keeps it under any name or number."""
        return "-".join(self.links[0].id.split())

    @property
    def is_decided(self) -> bool:
        return self.kind not in ("unreviewed", "waiting")

    @property
    def size_to_learn(self) -> int:
        """The `min_size` at which a cluster becomes a class."""
        return min(max(len({one["frame"] for one in self.heard}), 2), MIN_CLUSTER)


def is_listed(link: LinkClass) -> bool:
    """Whether a site made the class, or added to it."""
    return bool(link.ids) or link.kind == "unreviewed"


def listed_classes(site: Site, model: Model) -> list[Entry]:
    """Unreviewed ones first, and the newest first among them."""
    records = site.discoveries.by_id()
    entries = [
        Entry(
            link.label,
            link.kind,
            number,
            [records.get(one, Discovery(one, None, [], [])) for one in link.ids or [link.label]],
            sample_list(model.memory[number], EXAMPLES),
            model.gate.examples_of(number),
        )
        for number, link in reversed(list(enumerate(model.classes)))
        if is_listed(link)
    ]
    return sorted(entries, key=lambda one: one.kind != "unreviewed")


def waiting(site: Site, pool: Pooled, clustering: Clustering) -> Iterator[Entry]:
    new = (one for one in clustering.clusters if one.joins is None)
    for place, (members, stability, _) in enumerate(new, 1):
        own = pool.only(members)
        found = describe(site, f"Cluster {place}", stability, own.ids)
        # A running `watch` may have learned it meanwhile.
        if found.heard and found.views:
            yield Entry(found.id, "waiting", None, [found], found.views, own.embeddings)


def nearest_known(entry: Entry, model: Model) -> list[Nearest]:
    """The nearest, and then the nearest drone: the background is so varied that it often wins."""
    some, bands = (
        sample_evenly(entry.embeddings, 8),
        () if entry.number is None else model.classes[entry.number].bands,
    )
    apart_from = model.distances(some, whereabouts(entry.heard, bands, len(some)))
    distances = np.quantile(apart_from, 0.5, axis=0, method="lower")
    found: list[Nearest] = []
    for number in distances.argsort():
        link, apart = model.classes[number], distances[number] / model.gate.thresholds[number]
        if number == entry.number or distances[number] >= ABSENT:
            continue
        if link.kind in ("drone", "friendly"):
            return [*found, Nearest(link.label, apart)]
        if link.kind == "ambient" and not found:
            found.append(Nearest(link.label, apart))
    return found


def class_sample(model: Model, number: int, most: int) -> Embeddings:
    """Where the gate keeps only a class's mean, its remembered views are embedded again."""
    if model.gate.keeps_examples:
        return sample_evenly(model.gate.examples_of(number), most)
    return model.embed_stored(sample_list(model.memory[number], most))


def curve_with(
    numbers: Sequence[int], pool: Pooled, found: Clustering, model: Model, size: int
) -> Curve | None:
    """Of a sample of the pool with these classes put back, as if they were never learned."""
    members = [one.members for one in found.clusters]
    strays = np.setdiff1d(np.arange(len(pool.ids)), [one for its in members for one in its])
    chosen = [sample_evenly(one, max(RECLUSTERED, size)) for one in members]
    pool = pool.only(np.sort(np.concatenate([sample_evenly(strays, RECLUSTERED_STRAYS), *chosen])))
    samples = []
    for number in sorted(numbers, reverse=True)[: len(model.classes) - 1]:
        samples.append(class_sample(model, number, max(RECLUSTERED, size)))
        model = editing.removed(model, number)
    # Each example counts as a frame of its own. The pool's numbers are never negative.
    own = -1 - np.arange(sum(map(len, samples)))
    embeddings = np.concatenate([pool.embeddings[:0], *samples])
    put_back = Pooled(own, own, embeddings, np.full(len(own), None), own, own * np.nan)
    # The pool's distances were from the classes before.
    pairs: Iterator[Any] = zip(pool[:-1], put_back[:-1], strict=True)
    both = (np.concatenate(pair) for pair in pairs)
    return curve(Pooled(*both), model, size)
