"""Learn the new links in a site's pool, on the frozen encoder."""

import logging
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Numbers, sample_evenly
from dronewatch.discovery.clustering import FRINGE, cluster
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import DISCOVERED
from dronewatch.site import Site
from dronewatch.site.discoveries import KEPT_SIGHTINGS, KEPT_VIEWS, Discovery
from dronewatch.site.pool import Pooled

log = logging.getLogger(__name__)

OFTEN = 0.2  # a share of bursts that collide


class Learned(NamedTuple):
    label: str
    frames: int
    stability: float | None


def still_unknown(pool: Pooled, model: Model) -> Pooled:
    """Some joined the pool while the class that now names them was being learned."""
    distances = model.distances(pool.embeddings, pool.freqs)
    named = model.gate.predict_from(pool.embeddings, distances.copy()).accepted
    return pool._replace(distances=distances).only(~named)


def describe(site: Site, label: str, stability: float | None, ids: Numbers) -> Discovery:
    heard, views = sample_evenly(ids, KEPT_SIGHTINGS), sample_evenly(ids, KEPT_VIEWS)
    return Discovery(label, stability, site.pool.heard(heard), site.pool.views(views))


def _is_spoilt_link(site: Site, members: Pooled, model: Model) -> bool:
    """Known links that overlap spoil each other in the same way in every frame.

    So the more of a cluster's bursts collide, the further from every known link it must lie.
    """
    some = members.only(sample_evenly(np.arange(len(members.ids)), KEPT_SIGHTINGS))
    collided = np.mean([one.get("collided", 0) for one in site.pool.heard(some.ids)] or [0])
    is_link = np.array([link.kind != "ambient" for link in model.classes])
    gaps = model.distances(some.embeddings, some.freqs).min(axis=1, where=is_link, initial=np.inf)
    return bool(
        collided > OFTEN and np.median(gaps) / model.gate.usual_threshold < FRINGE + collided
    )


def discover(site: Site, min_size: int) -> list[Learned]:
    """Publish a model that also names the pool's clusters. Returns the new classes."""
    with site.locked():
        model = site.model()
        everything = site.pool.read(model)
        pool = still_unknown(everything, model)
        used, changes = list(np.setdiff1d(everything.ids, pool.ids)), []
        number, found, learned = site.discoveries.last_number, [], []
        for members, stability, joins in cluster(pool, model, min_size).clusters:
            if _is_spoilt_link(site, pool.only(members), model):
                continue
            ids, frames, embeddings, *_ = pool.only(members)
            views = site.pool.views(sample_evenly(ids, editing.REMEMBERED))
            size = len(np.unique(frames))
            if joins is not None:
                model = editing.extended(model, joins, embeddings, views)
                changes.append(f"Added {size} frames to {model.classes[joins].label}.")
            elif len(model.classes) < editing.MAX_CLASSES:
                number = editing.next_free(model, DISCOVERED, number)
                label = f"{DISCOVERED}{number}"
                link = LinkClass(label=label, kind="unreviewed", ids=(label,))
                model = editing.added(model, link, embeddings, views)
                found.append(describe(site, label, stability, ids))
                learned.append(Learned(label, size, stability))
                changes.append(f"Discovered {label} in {size} frames.")
            else:
                log.warning("The model is full, so a new link is not learned. Remove some classes.")
                continue
            used += list(ids)

        if changes:
            with site.publishing(model, " ".join(changes)):
                site.pool.remove(used)
                for discovery in found:
                    site.discoveries.add(discovery, number)
        elif used:
            site.pool.remove(used)
        if len(everything.ids):
            site.pool.mark_examined(int(everything.ids[-1]))
    return learned
