"""Algorithm 2: fine-tune on the new classes with replay, and keep the result if it is better."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.core.defaults import Budget
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.model import Freqs, Model
from dronewatch.site import Site
from dronewatch.site.discoveries import Discovery
from dronewatch.site.folder import TUNING_LOCK
from dronewatch.site.sightings import whereabouts
from dronewatch.training.trainers.base import (
    ReplaySet,
    Trainer,
    same_examples,
    snapped,
    trainer_for,
)

log = logging.getLogger(__name__)

MAX_HELD_OUT, MAX_STRANGERS = 2000, 200
# The share of the pool's other unknowns that may newly pass for a class.
LEAK = 0.02


class Tally(NamedTuple):
    old: int
    new: int
    strangers_named: int


class Stranger(NamedTuple):
    """One of the pool's other unknowns."""

    view: bytes
    freq_hz: float


def tune(site: Site, budget: Budget) -> None:
    """Discovery and edits go on meanwhile. If one of them publishes first, this starts again."""
    with site.locked(TUNING_LOCK):
        while untuned := site.discoveries.untuned:
            version, model = site.version, site.model()
            new = [number for number, link in enumerate(model.classes) if untuned & {*link.ids}]
            if not new:
                site.discoveries.mark_tuned(untuned)
                continue
            trainer, records = trainer_for(model.recipe), site.discoveries.by_id()
            better, reason = attempt(trainer, model, new, _strangers(site, model), budget, records)
            with site.locked():
                if site.version != version:
                    site.publish(None, "Fine-tuning was dropped: the model changed meanwhile.")
                    continue
                with site.publishing(better, reason):
                    site.discoveries.mark_tuned(untuned)
    site.pool.read(site.model())


def attempt(
    trainer: Trainer,
    model: Model,
    new: list[int],
    strangers: Sequence[Stranger],
    budget: Budget,
    records: Mapping[str, Discovery] | None = None,
) -> tuple[Model | None, str]:
    """The fine-tuned model if it is better, and the reason either way."""
    replay_set, held_out = divide(model, new, budget)
    candidate, steps = trainer.update(model, replay_set, new, budget)
    held_before, held_after = (one.embed_stored(held_out.views) for one in (model, candidate))
    seen = _is_among(model.gate, held_before)
    views = [one.view for one in strangers]
    freqs = np.append(
        _freqs(model, held_out.classes, records or {}), [one.freq_hz for one in strangers]
    )
    before, after = (
        _tally(
            replace(one, gate=_without(one.gate, seen)),
            np.vstack([held, one.embed_stored(views)]),
            freqs,
            held_out.classes,
            new,
        )
        for one, held in [(model, held_before), (candidate, held_after)]
    )
    fresh = int(np.isin(held_out.classes, new).sum())
    figures = (
        f"After {steps} steps, held-out frames right: old {before.old} to {after.old} of"
        f" {len(held_out.views) - fresh}, new {before.new} to {after.new} of {fresh}."
    )
    if after.old < before.old:
        fault = "the old classes did worse"
    elif after.strangers_named > before.strangers_named + LEAK * len(strangers):
        fault = "more unknowns passed for a class"
    elif after.new <= before.new:
        fault = "the new classes did no better"
    else:
        tuned = replace(candidate, networks=candidate.networks.exported())
        gate = snapped(candidate.gate, model.gate, held_before, tuned.embed_stored(held_out.views))
        return replace(tuned, gate=gate), f"Fine-tuning was kept. {figures}"
    return None, f"Fine-tuning was not kept: {fault}. {figures}"


def divide(model: Model, new: list[int], budget: Budget) -> tuple[ReplaySet, ReplaySet]:
    """What to train on, and what to hold out: the later views, which are from other moments."""
    splits = [len(views) * (3 if n in new else 2) // 4 for n, views in enumerate(model.memory)]
    caps = [budget.new_max if n in new else budget.old_max for n in range(len(splits))]
    trained = [
        sample_evenly(np.arange(split), cap) for split, cap in zip(splits, caps, strict=True)
    ]
    held = [np.arange(split, len(views)) for split, views in zip(splits, model.memory, strict=True)]
    return _chosen(model, trained, budget.total_max), _chosen(model, held, MAX_HELD_OUT)


def _strangers(site: Site, model: Model) -> list[Stranger]:
    pool = site.pool.read(model)
    some = pool.only(sample_evenly(np.arange(len(pool.ids)), MAX_STRANGERS))
    # One at a time, because any may leave the pool meanwhile.
    pairs = zip(some.ids, some.freqs, strict=True)
    return [Stranger(view, freq) for id, freq in pairs for view in site.pool.views([id])]


def _freqs(model: Model, classes: Numbers, records: Mapping[str, Discovery]) -> Freqs:
    """For views of these classes, so that a lookalike from another band is no rival."""
    freqs = np.empty(len(classes))
    for number, link in enumerate(model.classes):
        heard = [one for id in link.ids if id in records for one in records[id].heard]
        freqs[classes == number] = whereabouts(heard, link.bands, int(np.sum(classes == number)))
    return freqs


def _chosen(model: Model, places: list[np.ndarray], most: int) -> ReplaySet:
    """Over the cap, the largest classes give way."""
    ranked = [(rank, n, place) for n, its in enumerate(places) for rank, place in enumerate(its)]
    kept = sorted(ranked)[:most]
    views = [model.memory[number][place] for _, number, place in kept]
    return ReplaySet(views, np.array([number for _, number, _ in kept], np.int64))


def _is_among(gate: Gate, embeddings: Embeddings) -> np.ndarray:
    """Which of the gate's examples are these very embeddings. Each class keeps its first."""
    found = np.zeros(len(gate.examples), bool)
    found[same_examples(embeddings, gate)[1]] = True
    found[np.cumsum(gate.counts) - gate.counts] = False
    return found


def _without(gate: Gate, examples: np.ndarray) -> Gate:
    """A frame is not held out while the gate has it as an example."""
    classes = np.repeat(np.arange(len(gate.counts)), gate.counts)[~examples]
    return replace(gate, examples=gate.examples[~examples], counts=np.bincount(classes))


def _tally(
    model: Model, embeddings: Embeddings, freqs: Freqs, truth: Numbers, new: list[int]
) -> Tally:
    """The held-out views come first, and then the strangers."""
    found, held, is_new = model.predict(embeddings, freqs), len(truth), np.isin(truth, new)
    right = (found.nearest[:held] == truth) & found.accepted[:held]
    is_link = np.array([link.kind != "ambient" for link in model.classes])
    named = (is_link[found.nearest] & found.accepted)[held:]
    return Tally(int(right[~is_new].sum()), int(right[is_new].sum()), int(named.sum()))
