"""The paper's training: an encoder from nothing, on whole frames, by equation 3."""

import math
from functools import partial

import numpy as np

from dronewatch.core.defaults import ACCEPT
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition.gates.calibration import by_class
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.separation.base import Emitters
from dronewatch.separation.views import stacked
from dronewatch.training.extraction import embed_cached
from dronewatch.training.labels import Labels, label_frame
from dronewatch.training.trainers import base
from dronewatch.training.trainers.base import Candidate, Fitted, ReplaySet, Settings, TrainingSet

BATCH = 64
EPOCHS = 250  # the paper does not say, so this is S3R's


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
        per_epoch = math.ceil(len(table.ids) / BATCH)

        def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
            epoch, place = divmod(step, per_epoch)
            order = np.random.default_rng([seed, epoch]).permutation(len(table.ids))
            chosen = order.take(range(place * BATCH, (place + 1) * BATCH), mode="wrap")
            return cache.views(table.ids[chosen]), table.labels[chosen]

        steps, count = settings.steps or EPOCHS * per_epoch, int(table.labels.max()) + 1
        trained = train_paper(recipe, count, batch_at, steps, seed, cache.checkpoint)
        networks = trained.exported(Networks(b"", b"", b"", b""))
        classes = by_class(embed_cached(cache, table.ids, networks), table.labels)
        how = f"by the recipe {recipe.name.value}, for {steps} steps from seed {seed}"
        return Fitted(networks, recipe.gate.from_classes([*classes.values()]), table, how)

    def update(
        self, model: Model, replay_set: ReplaySet, new: list[int], seconds: float
    ) -> Candidate:
        """As published: equation 3 on the mixed set, and statistics from that set alone."""
        from dronewatch.neural.encoder_training import replay_paper

        views, means = stacked(list(map(model.stored_view, replay_set.views))), model.gate.examples

        def batch_at(step: int) -> tuple[np.ndarray, np.ndarray]:
            chosen = replay_set.balanced(new, step, BATCH // base.CLASSES_PER_SIDE // 2)
            return views[chosen], replay_set.classes[chosen]

        trained = replay_paper(model, batch_at, seconds)
        embed = partial(model.embed_stored, embed=trained.embed)
        replayed = by_class(embed(replay_set.views), replay_set.classes)
        # A class with nothing to replay has only its old mean left.
        classes = [replayed.get(number, mean[None]) for number, mean in enumerate(means)]
        gate = model.recipe.gate.from_classes(classes)
        return Candidate(embed, gate, trained.exported, trained.steps)


TRAINER = PaperTrainer()
