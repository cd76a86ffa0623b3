"""Changes to a model's classes. Each returns a new model, and none touches the encoder."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings, nearest_squares, sample_evenly, sample_list
from dronewatch.core.bands import Band
from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.names import plain
from dronewatch.errors import DronewatchError
from dronewatch.recognition.gates.neighbour import MAX_EXAMPLES
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import class_name
from dronewatch.recognition.thinning import thin_by_density

MAX_CLASSES = 1000
# Of a class that the site has changed.
REMEMBERED = 80
MAX_GROWN_EXAMPLES = {
    "drone": 2 * MAX_EXAMPLES,
    "friendly": 2 * MAX_EXAMPLES,
    "unreviewed": MAX_EXAMPLES,
    "ambient": 12_000,
}


def find_class(model: Model, name: str) -> int:
    """By its label, or by the id that it was discovered under."""
    for number, link in enumerate(model.classes):
        if plain(name) in (link.label, *link.ids):
            return number
    raise DronewatchError(f"There is no class {name!r}. `dronewatch classes SITE` lists them.")


def has_class(model: Model, name: str) -> bool:
    return any(plain(name) in (link.label, *link.ids) for link in model.classes)


def checked_label(model: Model, label: str) -> str:
    """As it will be stored, if a new or renamed class can have it."""
    if has_class(model, label):
        raise DronewatchError(
            f"There is a class {plain(label)!r} already. To join two, use `merge`."
        )
    if plain(label).casefold() == BACKGROUND != label:
        raise DronewatchError(
            f"The name {BACKGROUND!r} is kept for ambient traffic. Choose another."
        )
    return class_name(label, is_new=True)


def added(model: Model, link: LinkClass, embeddings: Embeddings, views: Sequence[bytes]) -> Model:
    if len(model.classes) >= MAX_CLASSES:
        raise DronewatchError(f"A model holds {MAX_CLASSES} classes at most. Remove some first.")
    return replace(
        model,
        classes=[*model.classes, link.model_copy(update={"lineage": link.ids[:1]})],
        gate=model.gate.with_class(embeddings),
        memory=[*model.memory, sample_list(views, REMEMBERED)],
    )


def extended(model: Model, number: int, embeddings: Embeddings, views: Sequence[bytes]) -> Model:
    """With more examples of a class. One that is full thins what it has most of."""
    if not model.gate.keeps_examples:
        raise DronewatchError(
            f"The recipe {model.recipe.name.value} keeps no examples, so a class cannot grow. Train"
            " again with all of its recordings, or use the default recipe."
        )
    examples = np.concatenate([model.gate.examples_of(number), embeddings])
    kept = thin_by_density(examples, MAX_GROWN_EXAMPLES[model.classes[number].kind], model.gate)
    memory, own = list(model.memory), model.memory[number]
    memory[number] = sample_list([*own, *sample_list(views, REMEMBERED)], max(REMEMBERED, len(own)))
    return replace(model, gate=model.gate.with_examples(number, examples[kept]), memory=memory)


def relabelled(model: Model, number: int, **changes: object) -> Model:
    classes = list(model.classes)
    classes[number] = classes[number].model_copy(update=changes)
    return replace(model, classes=classes)


def renamed(model: Model, number: int, label: str) -> Model:
    """An unreviewed class becomes a drone's link."""
    old, label = model.classes[number], checked_label(model, label)
    kind, former = "drone" if old.kind == "unreviewed" else old.kind, (*old.former, old.label)
    return relabelled(model, number, label=label, kind=kind, former=former, lineage=old.keys)


def having_seen(model: Model, files: Sequence[str]) -> Model:
    """With the digests of more files that a test must leave out."""
    seen = list(dict.fromkeys([*model.training.files, *files]))
    return replace(model, training=model.training.model_copy(update={"files": seen}))


def removed(model: Model, number: int) -> Model:
    if len(model.classes) == 1:
        raise DronewatchError("A model needs one class, and this is its last. Add another first.")
    return replace(
        model,
        classes=[*model.classes[:number], *model.classes[number + 1 :]],
        gate=model.gate.without_class(number),
        memory=[*model.memory[:number], *model.memory[number + 1 :]],
    )


def bands_of_both(one: LinkClass, other: LinkClass) -> tuple[Band, ...]:
    return tuple(sorted({*one.bands, *other.bands})) if one.bands and other.bands else ()


def merged(model: Model, number: int, into: int) -> Model:
    if number == into:
        raise DronewatchError(f"{model.classes[into].label!r} cannot be merged with itself.")
    grown = extended(model, into, model.gate.examples_of(number), model.memory[number])
    host, part = model.classes[into], model.classes[number]
    ids, former = host.ids + part.ids, (*host.former, *part.former, part.label)
    bands = bands_of_both(host, part)
    joined = {"ids": ids, "bands": bands, "former": former, "lineage": host.keys + part.keys}
    return removed(relabelled(grown, into, **joined), number)


def split(model: Model, number: int, link: LinkClass) -> Model:
    """The class falls into its two most distinct parts, and the smaller becomes `link`."""
    from scipy.cluster import hierarchy  # only now, because a sensor has no other use for it

    examples = model.gate.examples_of(number)
    if len(examples) < 2:
        raise DronewatchError(
            f"{model.classes[number].label!r} keeps one example, so it cannot be split. Remove it,"
            " and add each link from its own recordings."
        )
    sample = model.gate.project(sample_evenly(examples, MAX_EXAMPLES))
    halves = hierarchy.cut_tree(hierarchy.linkage(sample, "ward"), 2).ravel()
    is_smaller = halves == np.bincount(halves).argmin()

    def leaves(embeddings: Embeddings) -> np.ndarray:
        return is_smaller[nearest_squares(model.gate.project(embeddings), sample)[0]]

    goes, views = leaves(examples), model.memory[number]
    if goes.all() or not goes.any():
        raise DronewatchError(f"The examples of {model.classes[number].label!r} are all alike.")
    views_go = leaves(model.embed_stored(views)) if views else np.zeros(0, bool)
    memory = list(model.memory)
    memory[number] = list(itertools.compress(views, ~views_go))
    rest = replace(model, gate=model.gate.with_examples(number, examples[~goes]), memory=memory)
    return added(rest, link, examples[goes], list(itertools.compress(views, views_go)))


def next_free(model: Model, prefix: str, after: int) -> int:
    """For an id or a name. A site can start from a model that another site has taught."""
    return next(n for n in itertools.count(after + 1) if not has_class(model, f"{prefix}{n}"))
