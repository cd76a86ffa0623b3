"""Learn the clusters, at once or one class after another, and test again."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from dronewatch.core.defaults import Budget
from dronewatch.discovery.replay import divide
from dronewatch.experiments.clusters import Rejected
from dronewatch.experiments.plan import Plan
from dronewatch.experiments.results import USUAL_CAP, Arrival, Update
from dronewatch.experiments.samples import Sample, accuracy, mark
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import DISCOVERED
from dronewatch.training.trainers.base import trainer_for

log = logging.getLogger(__name__)

CAPS = 0, USUAL_CAP, 10
MIN_PURITY = 0.5  # the paper gives no value


class Taught(NamedTuple):
    model: Model
    meanings: dict[str, str]  # the label that each discovered class stands for
    new: list[int]  # the classes that were added last


def taught(before: Taught, rejected: Rejected, unknown: Collection[str]) -> Taught:
    """With a class for each cluster that is mostly of one unknown class: Algorithm 1's filter."""
    model, meanings = before.model, dict(before.meanings)
    embeddings = rejected.embeddings
    for members, _, joins in rejected.clusters:
        ((label, count),) = Counter(rejected.truth[members]).most_common(1)
        examples = embeddings[members], [rejected.unknowns[one].stored for one in members]
        if joins is not None:
            model = editing.extended(model, joins, *examples)
        elif label in unknown and count > MIN_PURITY * len(members):
            meanings[name := f"{DISCOVERED}{len(meanings) + 1}"] = label
            link = LinkClass(label=name, kind="unreviewed", ids=(name,))
            model = editing.added(model, link, *examples)
    return Taught(model, meanings, [*range(len(before.model.classes), len(model.classes))])


def tuned(frozen: Taught, cap: int) -> tuple[Model, int]:
    """And the number of frames that it trained on. A site would keep it only if it were better."""
    model, _, new = frozen
    if not new:
        return model, 0
    budget = Budget(seconds=math.inf, old_max=cap)
    replay_set, _ = divide(model, new, budget)
    # A step for each new frame, so that a small class is not trained on for longer than a large.
    steps = min(sum(one in new for one in replay_set.classes), budget.steps)
    candidate = trainer_for(model.recipe).update(
        model, replay_set, new, budget._replace(steps=steps)
    )
    return candidate.model, len(replay_set.views)


def at_once(
    model: Model, rejected: Rejected, retest: Sequence[Sample], plan: Plan
) -> Iterator[Update]:
    frozen = taught(Taught(model, {}, []), rejected, plan.unknown)
    for cap in None, *CAPS:
        if cap is not None:
            log.info("Learning %d clusters, with a replay cap of %d.", len(frozen.new), cap)
        model, frames = (frozen.model, 0) if cap is None else tuned(frozen, cap)
        marks = mark(retest, model, frozen.meanings)
        old, new = (accuracy(marks, labels) for labels in (plan.known, plan.unknown))
        yield Update(cap=cap, trained_on=frames, old=old, new=new)


def in_sequence(
    model: Model, discover: Sequence[Sample], retest: Sequence[Sample], plan: Plan, min_size: int
) -> Iterator[Arrival]:
    state = Taught(model, {}, [])
    arrived: list[str] = []
    for label in None, *plan.unknown:
        if label is not None:
            log.info("Learning %s, after %d other new classes.", label, len(arrived))
            arrived.append(label)
            own = [one for one in discover if one.label == label]
            state = taught(state, Rejected.of(own, state.model, min_size), [label])
            state = state._replace(model=tuned(state, USUAL_CAP)[0])
        present = [one for one in retest if one.label in (*plan.known, *arrived)]
        marks = mark(present, state.model, state.meanings)
        each = {one: accuracy(marks, [one]) for one in arrived}
        yield Arrival(label=label, first=accuracy(marks, plan.known), arrived=each)
