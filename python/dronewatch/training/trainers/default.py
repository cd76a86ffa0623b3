"""The default training: classes on the pretrained encoder, which is fine-tuned if that helps."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings
from dronewatch.core.defaults import Budget
from dronewatch.core.pytorch import has_pytorch
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.calibration import FOLDS, UNCLEAR
from dronewatch.recognition.iq_features import BLOCKS
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.transfer import moved
from dronewatch.separation.base import Emitters
from dronewatch.separation.views import stacked
from dronewatch.training.attribution import attribute
from dronewatch.training.augmentation import varied_view
from dronewatch.training.extraction import embed_cached
from dronewatch.training.labels import Labels, label_emitters
from dronewatch.training.trainers import base
from dronewatch.training.trainers.base import Candidate, Fitted, ReplaySet, Settings, TrainingSet
from dronewatch.training.trainers.thresholds import LIKELY_AMBIENT, fit_ambience, fit_gate, is_tight

log = logging.getLogger(__name__)

ENOUGH_TO_TUNE = 80  # emitters of a typical class
TUNING_STEPS = (200, 600)
# In a batch.
LINKS, VIEWS_PER_LINK, STRANGERS = 18, 3, 24


class DefaultTrainer(base.Trainer):
    retunes = True

    def check(self, settings: Settings) -> None:
        if settings.steps:
            base.require_pytorch()

    def label(self, labels: Labels, frame: Frame, emitters: Emitters) -> list[str | None]:
        return label_emitters(labels, frame.origin, emitters)

    def fit(self, data: TrainingSet, settings: Settings, pretrained: base.Pretrained) -> Fitted:
        (cache, table, links), networks = data, replace(pretrained.networks, reads_iq=True)
        background, embeddings = len(links), embed_cached(cache, table.ids, networks)
        ambience = cache.ambience(table.ids)
        familiar = pretrained.is_ambient(embeddings) | (ambience > LIKELY_AMBIENT)

        def fitted_on(
            networks: Networks, embeddings: Embeddings, unseen_folds: Sequence[int], how: str
        ) -> Fitted:
            classes = attribute(embeddings, table, background, familiar)
            if settings.sure_labels:  # a link with very few frames may have no two alike
                classes = np.where(np.isin(table.labels, classes), classes, table.labels)
            if shared := [link for number, link in enumerate(links) if number not in classes]:
                raise DronewatchError(
                    f"Only what other classes hold too was found in {', '.join(shared)}. If that"
                    " is drone-free air, name it with --ambient. Otherwise record the link again,"
                    " nearer."
                )
            limits = fit_ambience(ambience, classes, background)
            seen = ambience <= limits.named
            heard, classes = table.only(seen), classes[seen]
            gate = fit_gate(
                embeddings[seen], heard, classes, background, settings.accept, unseen_folds, BLOCKS
            )
            members = heard._replace(labels=classes).only(classes != UNCLEAR)
            return Fitted(
                networks, gate, members, f"to accept {settings.accept:.1%}, {how}", limits
            )

        frozen = fitted_on(
            networks, embeddings, range(FOLDS), "with the pretrained encoder as it is"
        )
        if not has_pytorch():
            log.info(
                "PyTorch is not installed, so the classes are fitted on the pretrained encoder."
            )
            return frozen
        steps = settings.steps
        if steps is None:
            steps = _useful_steps(frozen.gate, background, settings.accept)
        if steps == 0:
            return frozen

        held_out = base.calibration_fold(frozen.members)
        seen = data._replace(table=frozen.members.only(frozen.members.folds != held_out))
        tuned = _fine_tuned(networks, seen, settings, steps)
        how = f"fine-tuned for {steps} steps from seed {settings.seed}"
        return fitted_on(tuned, embed_cached(cache, table.ids, tuned), [held_out], how)

    def update(
        self, model: Model, replay_set: ReplaySet, new: list[int], budget: Budget
    ) -> Candidate:
        from dronewatch.neural.encoder_training import replay_contrastive

        views, classes = list(map(model.stored_view, replay_set.views)), replay_set.classes
        is_ambient = np.array([link.kind == "ambient" for link in model.classes])[classes]

        def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
            rng = np.random.default_rng(step)
            chosen = replay_set.balanced(new, step, VIEWS_PER_LINK)
            # Ambient traffic is of many kinds, so nothing draws it together.
            links = np.where(is_ambient[chosen], -1 - np.arange(len(chosen)), classes[chosen])
            batch = stacked([varied_view(views[one], rng) for one in chosen])
            return batch, np.stack([links, ~np.isin(classes[chosen], new)])

        networks, steps = replay_contrastive(model, batch_at, budget)
        tuned = replace(model, networks=networks)
        before, after = (one.embed_stored(replay_set.views) for one in (model, tuned))
        return Candidate(replace(tuned, gate=_carried(model.gate, before, after)), steps)


TRAINER = DefaultTrainer()


def _fine_tuned(networks: Networks, data: TrainingSet, settings: Settings, steps: int) -> Networks:
    """Each link's views are drawn together, and away from other links and from the background."""
    from dronewatch.neural.encoder_training import train_contrastive

    cache, table, background = data.cache, data.table, len(data.links)
    if len(np.unique(table.labels)) < 2:
        raise DronewatchError("Fine-tuning needs two classes of several frames. Drop --steps.")
    links = [table.ids[table.labels == one] for one in np.setdiff1d(table.labels, background)]
    strangers = table.ids[table.labels == background]

    def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng([settings.seed, step])
        chosen = np.repeat(np.resize(rng.permutation(len(links)), LINKS), VIEWS_PER_LINK)
        ids = [rng.choice(links[one]) for one in chosen]
        ids += list(rng.choice(strangers, STRANGERS)) if len(strangers) else []
        views = np.stack([varied_view(view, rng) for view in cache.views(ids)])
        # Each stranger is a link of its own, so nothing draws them together.
        return views, np.concatenate([chosen, -1 - np.arange(len(ids) - len(chosen))])

    return train_contrastive(settings.recipe, networks, batch_at, steps, cache.checkpoint)


def _useful_steps(gate: Gate, links: int, accept: float) -> int:
    """Fine-tuning gains nothing on few frames, or where the classes are tight already."""
    sizes = gate.counts[:links]
    if links < 2 or np.median(sizes) < ENOUGH_TO_TUNE or is_tight(gate, accept):
        return 0
    return int(np.clip(sizes.sum() // 4, *TUNING_STEPS))


def _carried(gate: Gate, before: Embeddings, after: Embeddings) -> Gate:
    """Statistics from the few replayed views would shut most frames out. So all the examples stay,
    and move as the replayed views around them moved."""
    examples = moved(gate.examples, before, after)
    return base.snapped(replace(gate, examples=examples), gate, before, after)
