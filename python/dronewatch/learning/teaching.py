"""Add a class to a site from recordings of it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from dronewatch.defaults import Recipe
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.gate import MAX_EXAMPLES
from dronewatch.learning import editing
from dronewatch.learning.clustering import find_new_links
from dronewatch.model import LinkClass, Model
from dronewatch.records import Unknown, classify
from dronewatch.separation.views import deflate
from dronewatch.site import Site
from dronewatch.site.pool import Pooled

FEWEST_FRAMES = 5
ENOUGH = 2 * MAX_EXAMPLES
# A link that is in a smaller share of the frames than the commonest is a passer-by.
PASSING = 0.1


def teach(site: Site, label: str, frames: Iterable[Frame]) -> None:
    """The links in these frames that the model does not know become the class, or join it."""
    model = site.model()
    if not editing.has_class(model, label):
        label = editing.checked_label(model, label)
    views = _new_links(model, frames)
    with site.locked():
        model = site.model()
        embeddings = model.embed_stored(views)
        if editing.has_class(model, label):
            model = editing.extended(model, editing.find_class(model, label), embeddings, views)
        else:
            model = editing.added(model, LinkClass(label=label, kind="drone"), embeddings, views)
        site.publish(model, f"Taught {len(views)} examples of {label}.")


def _new_links(model: Model, frames: Iterable[Frame]) -> list[bytes]:
    unknowns: list[Unknown] = []
    named = Counter[str]()
    for frame in frames:
        record, heard = classify(frame, model)
        named.update({one["label"] for one in record["detections"]} - {None})
        unknowns += heard
        if len(unknowns) >= ENOUGH:
            break
    views = [deflate(one.view) for one in unknowns]
    if len(views) >= FEWEST_FRAMES and model.recipe != Recipe.DEFAULT:
        return views
    links = find_new_links(Pooled.of(unknowns), model, FEWEST_FRAMES).clusters
    if not links:
        known = "".join(f" {label} is in {count} frames." for label, count in named.most_common(3))
        raise DronewatchError(
            f"No link that is new to the model is in {FEWEST_FRAMES} frames or more.{known} Record"
            " it for longer or nearer, or rename the class that already names it."
        )
    commonest = max(len(one.members) for one in links)
    members = [one.members for one in links if len(one.members) >= PASSING * commonest]
    return [views[index] for index in np.sort(np.concatenate(members))]
