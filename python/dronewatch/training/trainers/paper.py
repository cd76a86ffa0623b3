"""The paper's training: an encoder from nothing, on whole frames, by equation 3."""

import math
from dataclasses import replace

import numpy as np

from dronewatch.core.defaults import ACCEPT, Budget
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition.gates.calibration import by_class
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.model import Model
from dronewatch.separation.base import Emitters
from dronewatch.separation.views import stacked
from dronewatch.training.extraction import EmitterTable, embed_cached
from dronewatch.training.labels import Labels, label_frame
from dronewatch.training.trainers import base
from dronewatch.training.trainers.base import Candidate, Fitted, ReplaySet, Settings, TrainingSet

BATCH = 64
# Epochs, and the most steps. The paper does not say, so the first are S3R's.
LENGTHS = {"s3r": (250, 10**9), "s3r-compact": (100, 1500)}


class PaperTrainer(base.Trainer):
    retunes = False

    def check(self, settings: Settings) -> None:
        base.require_pytorch()
        if settings.steps == 0:
            raise DronewatchError("The paper has no pretrained encoder. Give --steps 1 or more.")
        if settings.accept != ACCEPT:
            raise DronewatchError("The paper's threshold is always three sigma. Drop --accept.")

    def label(self, labels: Labels, frame: Frame, emitters: Emitters) -> list[str | None]:
        return [label_frame(labels)]

    def fit(self, data: TrainingSet, settings: Settings, pretrained: base.Pretrained) -> Fitted:
        from dronewatch.neural.encoder_training import train_paper

        (cache, table, _), recipe, seed = data, settings.recipe, settings.seed
        unseen = _for_thresholds(table)
        seen = table.only(~unseen)
        per_epoch = math.ceil(len(seen.ids) / BATCH)

        def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
            epoch, place = divmod(step, per_epoch)
            order = np.random.default_rng([seed, epoch]).permutation(len(seen.ids))
            chosen = order.take(range(place * BATCH, (place + 1) * BATCH), mode="wrap")
            return _rolled(cache.views(seen.ids[chosen]), step), seen.labels[chosen]

        epochs, most = LENGTHS[recipe.architecture]
        steps, count = settings.steps or min(epochs * per_epoch, most), int(table.labels.max()) + 1
        networks = train_paper(recipe, count, batch_at, steps, seed, cache.checkpoint).exported()
        embeddings = embed_cached(cache, table.ids, networks)
        gate = GaussianGate.from_classes([*by_class(embeddings[~unseen], seen.labels).values()])
        how = f"by the recipe {recipe.name.value}, for {steps} steps from seed {seed}"
        return Fitted(
            networks, gate.calibrated(embeddings[unseen], table.labels[unseen]), table, how
        )

    def update(
        self, model: Model, replay_set: ReplaySet, new: list[int], budget: Budget
    ) -> Candidate:
        """As published: cross-entropy on the mixed set, and Gaussians from that set alone."""
        from dronewatch.neural.encoder_training import replay_paper

        views = stacked(list(map(model.stored_view, replay_set.views)))

        def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
            sides = len({one in new for one in replay_set.classes})
            chosen = replay_set.balanced(new, step, BATCH // base.CLASSES_PER_SIDE // sides)
            return _rolled(views[chosen], step), replay_set.classes[chosen]

        networks, steps = replay_paper(model, batch_at, budget)
        tuned = replace(model, networks=networks)
        replayed = by_class(tuned.embed_stored(replay_set.views), replay_set.classes)
        # A class with nothing to replay has only its old mean left.
        means = enumerate(model.gate.examples)
        gate = GaussianGate.from_classes([replayed.get(n, mean[None]) for n, mean in means])
        unseen = {view: n for n in new for view in model.memory[n] if view not in replay_set.views}
        gate = gate.calibrated(tuned.embed_stored(unseen), np.array([*unseen.values()], np.int64))
        return Candidate(replace(tuned, gate=gate), steps)


TRAINER = PaperTrainer()


def _for_thresholds(table: EmitterTable) -> np.ndarray:
    """One fold of each class that has others to train on."""
    inside = table.folds == base.calibration_fold(table)
    return inside & np.isin(table.labels, table.labels[~inside])


def _rolled(views: np.ndarray, step: int) -> np.ndarray:
    """Each at another moment, or the encoder would learn where in a frame its bursts fell."""
    shifts = np.random.default_rng(step).integers(views.shape[1], size=len(views))
    return np.stack([np.roll(view, shift, 0) for view, shift in zip(views, shifts, strict=True)])
