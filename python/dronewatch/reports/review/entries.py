"""What there is to review: a site's discovered classes, and the clusters in its pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dronewatch.core.defaults import Recipe
from dronewatch.discovery.clustering.linkage import Clustering
from dronewatch.discovery.new_classes import cluster, describe
from dronewatch.recognition import editing
from dronewatch.recognition.editing import some
from dronewatch.recognition.gates.neighbour import Embeddings, sample_evenly
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Record
from dronewatch.site import Discovery, Site
from dronewatch.site.pool import Pooled

EXAMPLES = 15
# Of each class, when it is clustered again.
RECLUSTERED = 60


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
    def heard(self) -> list[Record]:
        return [sighting for link in self.links for sighting in link.heard]


def discovered(site: Site, model: Model) -> list[Entry]:
    """Unreviewed ones first, and the newest first among them."""
    records = site.discoveries.by_id()
    entries = [
        Entry(
            link.label,
            link.kind,
            number,
            [records.get(one, Discovery(one, None, [], [])) for one in link.ids],
            some(model.memory[number], EXAMPLES),
            model.gate.examples_of(number),
        )
        for number, link in reversed(list(enumerate(model.classes)))
        if link.ids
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
    distances = np.median(model.gate.distances(sample_evenly(entry.embeddings, 8)), axis=0)
    found: list[Nearest] = []
    for number in distances.argsort():
        link, apart = model.classes[number], distances[number] / model.gate.thresholds[number]
        if number == entry.number:
            continue
        if link.kind == "drone":
            return [*found, Nearest(link.label, apart)]
        if link.kind == "ambient" and not found:
            found.append(Nearest(link.label, apart))
    return found


def class_sample(model: Model, number: int, most: int) -> Embeddings:
    """The paper's gate keeps only a class's mean, so its remembered views are embedded again."""
    if model.recipe == Recipe.DEFAULT:
        return sample_evenly(model.gate.examples_of(number), most)
    return model.embed_stored(some(model.memory[number], most))


def clustered_again(numbers: Sequence[int], pool: Pooled, model: Model, size: int) -> Clustering:
    """The pool with these classes put back into it, as if they had never been learned."""
    samples = []
    for number in sorted(numbers, reverse=True)[: len(model.classes) - 1]:
        samples.append(class_sample(model, number, max(RECLUSTERED, size)))
        model = editing.removed(model, number)
    # Each example counts as a frame of its own. The pool's numbers are never negative.
    own = -1 - np.arange(sum(map(len, samples)))
    embeddings = np.concatenate([pool.embeddings, *samples])
    hosts = np.append(pool.hosts, np.full(len(own), None))
    both = Pooled(
        np.append(pool.ids, own),
        np.append(pool.frames, own),
        embeddings,
        hosts,
        np.append(pool.moments, own),
    )
    return cluster(both, model, size)
