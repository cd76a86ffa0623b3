"""Add a class to a site from recordings of it."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from dronewatch.core.arrays import sample_list
from dronewatch.core.names import MAX_LABEL
from dronewatch.discovery.clustering import cluster
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition import editing
from dronewatch.recognition.gates.neighbour import MAX_EXAMPLES
from dronewatch.recognition.manifest import Kind, LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import ADDED
from dronewatch.recognition.pipeline import Unknown, analyse
from dronewatch.site import Site
from dronewatch.site.discoveries import KEPT_SIGHTINGS, KEPT_VIEWS, Discovery
from dronewatch.site.pool import Pooled

log = logging.getLogger(__name__)

FEWEST_FRAMES = 5
ENOUGH = 2 * MAX_EXAMPLES
# A link that is in a smaller share of the frames than the commonest is a passer-by.
PASSING = 0.1


def enrol(site: Site, label: str, frames: Iterable[Frame], files: Sequence[str] = ()) -> None:
    """The commonest new link in these frames becomes the class, or joins it.

    Any other may be the same aircraft's or a neighbour's, so it gets a class of its own. `files`
    are the digests of those that the frames come from.
    """
    model = site.model()
    own = site.changeable(model, label) if editing.has_class(model, label) else None
    if own is None:
        label = editing.checked_label(model, label)
    links = _new_links(model, frames, own)
    with site.locked():
        model, changes, added = editing.having_seen(site.model(), files), [], []
        number, stem = site.discoveries.last_added, f"{label[: MAX_LABEL - 5]}-"
        for place, link in enumerate(links):
            name = f"{stem}{editing.next_free(model, stem, 1)}" if place else label
            number = editing.next_free(model, ADDED, number)
            views = [one.stored for one in link]
            added.append(_described(f"{ADDED}{number}", link, views))
            model = _with_link(model, name, "unreviewed" if place else "drone", added[-1].id, views)
            changes.append(f"Taught {len(views)} examples of {name}{_band_of(link)}.")
        with site.publishing(model, " ".join(changes)):
            for one in added:
                site.discoveries.add(one)
            site.discoveries.mark_tuned(one.id for one in added)
    if len(links) > 1:
        log.info("Merge the links that are one aircraft's, and mark the others as ambient.")


def _with_link(model: Model, name: str, kind: Kind, id: str, views: list[bytes]) -> Model:
    embeddings = model.embed_stored(views)
    if not editing.has_class(model, name):
        return editing.added(model, LinkClass(label=name, kind=kind, ids=(id,)), embeddings, views)
    number = editing.find_class(model, name)
    model = editing.extended(model, number, embeddings, views)
    # A person's recordings may be from any band.
    return editing.relabelled(model, number, ids=(*model.classes[number].ids, id), bands=())


def _described(id: str, link: list[Unknown], views: list[bytes]) -> Discovery:
    heard = [one.heard | {"frame": one.frame} for one in sample_list(link, KEPT_SIGHTINGS)]
    return Discovery(id, None, heard, sample_list(views, KEPT_VIEWS))


def _band_of(link: list[Unknown]) -> str:
    if link[0].heard["rate_hz"] is None:
        return ""
    low, high = np.median(
        [(one.heard["freq_low_hz"], one.heard["freq_high_hz"]) for one in link], 0
    )
    return f", at {low / 1e6:.2f} to {high / 1e6:.2f} MHz"


def _new_links(model: Model, frames: Iterable[Frame], own: int | None) -> list[list[Unknown]]:
    unknowns: list[Unknown] = []
    named = Counter[str]()
    for frame in frames:
        record, heard, *_ = analyse(frame, model)
        named.update({one.label for one in record.detections if one.label is not None})
        unknowns += heard
        if len(unknowns) >= ENOUGH:
            break
    if len(unknowns) >= FEWEST_FRAMES and not model.separator.finds_bursts:
        return [unknowns]
    clusters = cluster(Pooled.of(unknowns), model, FEWEST_FRAMES).clusters
    links = sorted((one.members for one in clusters if one.joins in (None, own)), key=len)[::-1]
    if not links:
        known = "".join(f" {label} is in {count} frames." for label, count in named.most_common(3))
        raise DronewatchError(
            f"No link that is new to the model is in {FEWEST_FRAMES} frames or more.{known} Record"
            " it for longer or nearer, or rename the class that already names it."
        )
    return [
        [unknowns[one] for one in link] for link in links if len(link) >= PASSING * len(links[0])
    ]
