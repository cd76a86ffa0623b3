"""A sensor's model: the hub's, with the sensor's own background and its own classes."""

import logging
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings
from dronewatch.core.defaults import BACKGROUND
from dronewatch.errors import DronewatchError
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import DISCOVERED, OWN, is_id, nearest_name
from dronewatch.recognition.starter_bands import STARTER_BANDS, is_starter
from dronewatch.recognition.transfer import Portable
from dronewatch.training.assembly import REMEMBERED

log = logging.getLogger(__name__)


class Unfit(DronewatchError):
    """The two models' views cannot be compared."""


def _fits(own: Model, shared: Model) -> bool:
    return (own.geometry, own.recipe.name) == (shared.geometry, shared.recipe.name)


def for_a_new_site(own: Model, shared: Model, hub: str) -> Model:
    """An untouched starter gives way to any other model, whatever its frames."""
    if is_starter(own.provenance) and not (_fits(own, shared) and is_starter(shared.provenance)):
        return _marked(shared, hub)
    return joined(own, shared, hub)


def _marked(shared: Model, hub: str) -> Model:
    """A background is the sensor's own from the start."""

    def mark(link: LinkClass) -> LinkClass:
        keys = *(f"{hub}/{key}" for key in link.keys), *(key for key in link.keys if not is_id(key))
        return link.model_copy(update={"hub": hub, "lineage": keys})

    classes = [one if BACKGROUND in one.keys else mark(one) for one in shared.classes]
    return replace(shared, classes=classes)


def joined(own: Model, shared: Model, hub: str) -> Model:
    if not _fits(own, shared):
        raise Unfit(
            "The hub's model has other frames or another recipe than this site's. Join it with a"
            " new site."
        )
    model = _marked(shared, hub)
    for number, link in enumerate(own.classes):
        if link.hub == hub or _is_untouched(own, number, shared):
            continue
        trained = {key for key in link.keys if not is_id(key)}
        twins = [n for n, other in enumerate(shared.classes) if trained & {*other.keys}]
        # Of a class that the hub has merged with others, the sensor's is only a part.
        is_twin = twins and (BACKGROUND in trained or len(shared.classes[twins[0]].keys) == 1)
        place = twins[0] if is_twin and model.gate.keeps_examples else None
        model = _with_own(model, own, number, place)
    files = list(dict.fromkeys([*shared.training.files, *own.training.files]))
    training = shared.training.model_copy(update={"files": files})
    provenance = list(dict.fromkeys([*own.provenance, *shared.provenance]))
    return replace(model, training=training, provenance=provenance)


def _is_untouched(own: Model, number: int, shared: Model) -> bool:
    """Whether it is just as it came in the starter, or in a model that the hub began with too."""
    link, views = own.classes[number], set(own.memory[number])
    is_edited = link.kind != "drone" or link.ids or link.former or (link.lineage and not link.hub)
    # Release 0.1.0 left no mark on a class that it added to, but for the number of its views.
    if is_edited or len(views) > REMEMBERED["drone"]:
        return False
    twins = (n for n, other in enumerate(shared.classes) if link.label in other.keys)
    is_stock = is_starter(own.provenance) and link.label in STARTER_BANDS
    return is_stock or any(views.intersection(shared.memory[n]) for n in twins)


def _with_own(model: Model, own: Model, number: int, place: int | None) -> Model:
    """In the place of the hub's class of that name, or else last."""
    classes, memory = list(model.classes), list(model.memory)
    others = [one for n, one in enumerate(classes) if n != place]
    link, views = _unlike(own.classes[number], others), own.memory[number]
    examples = _examples(own, number, model)
    if is_cut_down := len(examples) < own.gate.counts[number]:
        log.warning(
            "The hub's encoder is too unlike this site's, so %s keeps %d of its %d examples. Give"
            " it more with `dronewatch classes SITE add` or `background`.",
            *(link.label, len(examples), own.gate.counts[number]),
        )
    if place is None:
        gate = model.gate.with_class(examples)
        widened = own.gate.thresholds[number] / own.gate.usual_threshold
        thresholds = [*model.gate.thresholds, gate.usual_threshold * widened]
        gate = gate.with_thresholds(thresholds, gate.usual_threshold)
        return replace(model, classes=[*classes, link], gate=gate, memory=[*memory, views])
    if is_cut_down:  # only its views could be taken along
        examples = np.concatenate([model.gate.examples_of(place), examples])
    classes[place], memory[place] = link, views
    gate = model.gate.with_examples(place, examples)
    return replace(model, classes=classes, gate=gate, memory=memory)


def _examples(own: Model, number: int, model: Model) -> Embeddings:
    if own.networks.encoder_id == model.networks.encoder_id and own.gate.keeps_examples:
        return own.gate.examples_of(number)
    return Portable.of(own, number).examples_for(model)


def _unlike(link: LinkClass, others: list[LinkClass]) -> LinkClass:
    """It gives way where its name or an id is the hub's, but its past events stay its own."""
    taken = {name for one in others for name in (one.label, *one.ids)}
    label = link.label
    if label in taken or is_id(label, [DISCOVERED]):
        label = nearest_name(OWN + label.removeprefix(DISCOVERED), taken)
    ids = tuple(one for one in link.ids if one not in taken)
    if (label, ids) == (link.label, link.ids):
        return link
    return link.model_copy(update={"label": label, "ids": ids, "lineage": link.keys})
