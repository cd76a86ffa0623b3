"""The splits of an experiment: which classes are unknown, and which recordings do what."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dronewatch.core.defaults import BACKGROUND
from dronewatch.errors import DronewatchError
from dronewatch.evaluation.splits import TEST_SHARE, Split, split_by_lists, split_dataset
from dronewatch.training.labels import (
    WITHHELD,
    Labelled,
    find_labelled,
    label_named,
    names,
    relabelled,
    require_classes,
)
from dronewatch.training.train import Job


class Plan(NamedTuple):
    name: str
    seed: int
    known: list[str]
    unknown: list[str]  # in the order of their arrival
    train: list[Labelled]
    test: list[Labelled]  # of the gate
    # The unknown classes are learned from the first, and all classes are then tested on the second.
    discover: list[Labelled]
    retest: list[Labelled]


def given_plans(dataset: Path, job: Job, count: int, unknown: Sequence[str]) -> Iterator[Plan]:
    left_out = [label_named(name, "--unknown") for name in unknown]
    if ambient := {*left_out} & {BACKGROUND, *job.ambient}:
        raise DronewatchError(f"{min(ambient)} is background, so it cannot be an unknown class.")
    for number, seed in _seeds(job, count):
        yield _plan(f"given-{number}", seed, split_dataset(dataset, job.hints, left_out, seed), job)


def listed_plans(dataset: Path, job: Job, count: int, lists: Sequence[Path]) -> Iterator[Plan]:
    for place, group in enumerate(lists, 1):
        split = split_by_lists(dataset, group)
        for number, seed in _seeds(job, count):
            yield _plan(f"list-{place}-{number}", seed, split, job)


def random_plans(dataset: Path, job: Job, count: int, shares: Sequence[float]) -> Iterator[Plan]:
    links = _links(find_labelled(dataset, job.hints), job)
    if len(links) < 3:
        raise DronewatchError(
            f"An experiment needs two known classes and an unknown one, and {dataset} has only"
            f" {len(links)}. Give each class a sub-folder."
        )
    sizes = (min(max(round(share * len(links)), 1), len(links) - 2) for share in shares)
    for size in dict.fromkeys(sizes):
        for number, seed in _seeds(job, count):
            split = split_dataset(dataset, job.hints, random.Random(seed).sample(links, size), seed)
            yield _plan(f"{size}-unknown-{number}", seed, split, job)


def _seeds(job: Job, count: int) -> Iterator[tuple[int, int]]:
    return enumerate(range(job.settings.seed, job.settings.seed + count), 1)


def _links(items: Sequence[Labelled], job: Job) -> list[str]:
    labels = {name for item in items for name in names(item.labels)}
    return sorted(labels - {BACKGROUND, WITHHELD, *job.ambient})


def _plan(name: str, seed: int, split: Split, job: Job) -> Plan:
    require_classes(split.train + split.test, job.ambient, "--ambient")
    known, discover = _links(split.train, job), list(split.withheld)
    unknown = [one for one in _links([*split.test, *discover], job) if one not in known]
    if len(known) < 2:
        raise DronewatchError("An experiment needs two known classes. Make fewer unknown.")
    # A class that only the test holds is divided here.
    for label in (one for one in unknown if one not in _links(split.withheld, job)):
        used = {item.path for item in discover}
        its = [one for one in split.test if label in names(one.labels) and one.path not in used]
        discover += its[: len(its) - round(TEST_SHARE * len(its))]
    used = {item.path for item in discover}
    retest = [item for item in split.test if item.path not in used]
    if untested := sorted({*unknown} - {*_links(retest, job)}):
        raise DronewatchError(
            f"{untested[0]} has too few recordings to learn it from some and test it on others."
            " Add another, or choose the unknown classes with --unknown."
        )
    random.Random(seed).shuffle(unknown)
    parts = (relabelled(one, job.ambient, BACKGROUND) for one in (split.test, discover, retest))
    return Plan(name, seed, known, unknown, split.train, *parts)
