"""Discovery and incremental learning, for the real and the simulated benchmarks."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import adjusted_rand_score

from dronewatch.core.defaults import MIN_CLUSTER, Budget
from dronewatch.discovery import replay
from dronewatch.discovery.clustering import linkage
from dronewatch.discovery.clustering.paper import algorithm_1
from dronewatch.discovery.new_classes import discover
from dronewatch.frames.frame import Frame
from dronewatch.recognition import editing
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.separation.views import deflate
from dronewatch.site import Site
from dronewatch.site.pool import Pooled
from dronewatch.training.trainers.base import Embed, trainer_for

Labelled = Sequence[tuple[Frame, str]]


@contextmanager
def site_of(model: Model) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        yield Site.open_or_start(Path(folder, "site"), Path(folder, "model"))


def clustering_figures(frames: Labelled, model: Model, min_size: int) -> np.ndarray:
    """Purity, adjusted Rand index and count: a row for the default, and one for Algorithm 1.

    A frame is in the largest cluster that has one of its emitters. Purity is over all clustered
    frames. The index is over the unknown links' pooled frames, each alone if it is in no cluster.
    """
    heard = [
        one._replace(frame=n)
        for n, (frame, _) in enumerate(frames)
        for one in analyse(frame, model).unknowns
    ]
    pool, truth = Pooled.of(heard), np.array([label for _, label in frames])
    is_new = np.isin(np.arange(len(frames)), pool.frames) & ~np.isin(
        truth, [one.label for one in model.classes]
    )
    rows = []
    for found in linkage.cluster(pool, model, min_size), algorithm_1(pool.embeddings, min_size):
        numbers = -1 - np.arange(len(frames))
        for number, cluster in reversed(list(enumerate(found.clusters))):
            numbers[pool.frames[cluster.members]] = number
        tallies = [Counter(truth[numbers == one]) for one in set(numbers[numbers >= 0])]
        purity = sum(max(one.values()) for one in tallies) / max(np.sum(numbers >= 0), 1)
        rows.append(
            [purity, adjusted_rand_score(truth[is_new], numbers[is_new]), len(found.clusters)]
        )
    return np.array(rows)


def clustering_summary(runs: Sequence[np.ndarray]) -> str:
    return "; ".join(
        f"{name}: purity {rows[:, 0].mean():.3f}, ARI {rows[:, 1].mean():.3f}, counts {rows[:, 2]}"
        for name, rows in zip(["default", "Algorithm 1"], np.swapaxes(runs, 0, 1), strict=True)
    )


class Exam:
    """Test frames, separated once, because fine-tuning leaves the grouper as it is."""

    def __init__(self, frames: Labelled, model: Model) -> None:
        emitters = [model.separate(frame) for frame, _ in frames]
        self._views = [view for one in emitters for view in map(deflate, one.views, one.features)]
        self._ends = np.cumsum([len(one.views) for one in emitters])[:-1]
        self.truth = np.array([label for _, label in frames])

    def answers(self, embed: Embed, gate: Gate, labels: list[str | None]) -> np.ndarray:
        """For each frame: closed-set right, right through the gate, and rejected as unknown.

        `labels` has None for an ambient class. Closed-set is the link that any emitter is nearest.
        """
        embeddings, rows = embed(self._views), []
        distances = gate.distances(embeddings) + [np.inf if one is None else 0 for one in labels]
        parts = (np.split(one, self._ends) for one in (distances, *gate.predict(embeddings)[:2]))
        for truth, its_distances, nearest, scores in zip(self.truth, *parts, strict=True):
            closest = labels[its_distances.min(axis=0, initial=np.inf).argmin()]
            named = {labels[one] for one in nearest[scores < 1]} - {None}
            rows.append([closest == truth, named == {truth}, not named and (scores >= 1).any()])
        return np.array(rows)


def labels_of(model: Model, meanings: dict[str, str]) -> list[str | None]:
    return [
        None if one.kind == "ambient" else meanings.get(one.label, one.label)
        for one in model.classes
    ]


def table_3(pool: Labelled, exam: Exam, model: Model, unknown: set[str]) -> dict[str, list[float]]:
    """Old and new classes, closed-set and through the gate. Each new link is clustered alone."""

    def figures(embed: Embed, gate: Gate) -> list[float]:
        answers, is_new = (
            exam.answers(embed, gate, labels_of(model, {})),
            np.isin(exam.truth, list(unknown)),
        )
        return [answers[rows, column].mean() for column in (0, 1) for rows in (~is_new, is_new)]

    rows, first = {"before": figures(model.embed_stored, model.gate)}, model
    for link in sorted(unknown):
        heard = [
            one for frame, label in pool if label == link for one in analyse(frame, first).unknowns
        ]
        if clusters := linkage.cluster(Pooled.of(heard), first, MIN_CLUSTER).clusters:
            members = [heard[one] for one in clusters[0].members]
            embeddings, views = (
                np.array([one.embedding for one in members]),
                [one.stored for one in members],
            )
            model = editing.added(
                model, LinkClass(label=link, kind="unreviewed"), embeddings, views
            )
    new = list(range(len(first.classes), len(model.classes)))
    trainer = trainer_for(model.recipe)
    rows["frozen"] = figures(model.embed_stored, model.gate)
    for old_max in 0, 5, 10:
        replay_set = replay.divide(model, new, Budget(old_max=old_max))[0]
        candidate = trainer.update(model, replay_set, new, Budget().seconds)
        rows[f"old_max {old_max}, unchecked"] = figures(candidate.embed, candidate.gate)
    better, reason = replay.attempt(trainer, model, new, [], Budget())
    print("  ", reason, f"{len(new)} new classes.")
    return rows | {
        "default": figures(better.embed_stored, better.gate) if better else rows["frozen"]
    }


def one_after_another(pool: Labelled, exam: Exam, model: Model, arriving: list[str]) -> str:
    """Through a real site, with fine-tuning after each."""
    old = np.isin(exam.truth, [one.label for one in model.classes])
    new, meanings = np.isin(exam.truth, arriving), {}
    before = exam.answers(model.embed_stored, model.gate, labels_of(model, {}))
    with site_of(model) as site:
        for link in arriving:
            site.add(
                one
                for frame, label in pool
                if label == link
                for one in analyse(frame, site.model()).unknowns
            )
            meanings |= {one.label: link for one in discover(site, MIN_CLUSTER)}
            replay.tune(site, Budget())
        model, kept = site.model(), sum("was kept" in one.change for one in site.history())
    after = exam.answers(model.embed_stored, model.gate, labels_of(model, meanings))
    return (
        f"{len(meanings)} classes for {len(set(meanings.values()))} links;"
        f" {kept} fine-tunings kept; old {fmean(before[old, 1]):.3f} to {fmean(after[old, 1]):.3f};"
        f" new {fmean(after[new, 1]):.3f}; still unknown"
        f" {fmean(before[~old & ~new, 2]):.3f} to {fmean(after[~old & ~new, 2]):.3f}"
    )
