"""From labelled clips to a model."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.defaults import Recipe
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.gates.calibration import fit_gate, is_tight
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.gates.neighbour import Embeddings, Gate, sample_evenly
from dronewatch.recognition.model import LinkClass, Model
from dronewatch.recognition.networks import Networks
from dronewatch.separation.views import deflate
from dronewatch.training.attribution import UNCLEAR, attribute
from dronewatch.training.cache import EmitterCache
from dronewatch.training.dataset import Clip
from dronewatch.training.extraction import FOLDS, EmitterTable, embed, list_emitters, listen
from dronewatch.training.labels import BACKGROUND
from dronewatch.training.settings import Settings, has_pytorch

log = logging.getLogger(__name__)

AmbientTest = Callable[[Embeddings], NDArray[np.bool_]]

ENOUGH_TO_TUNE = 80  # emitters of a typical class
REMEMBERED = {"drone": 30, "ambient": 120}  # views of a class
TUNING_STEPS = (200, 600)


class Fitted(NamedTuple):
    networks: Networks
    gate: Gate
    members: EmitterTable  # labelled by their class
    how: str


def train_model(
    clips: Iterable[Clip],
    geometry: Geometry,
    pretrained: Networks,
    settings: Settings,
    cache: EmitterCache,
    data: str,
    is_ambient: AmbientTest = lambda embeddings: np.zeros(len(embeddings), bool),
) -> Model:
    """`is_ambient` tells traffic that is already known, from the pretrained embeddings."""
    links = sorted(listen(clips, geometry, pretrained, settings.recipe, cache) - {BACKGROUND})
    if not links:
        raise DronewatchError("The data set has no class but background. Add a link's recordings.")
    if silent := [link for link in links if len(cache.emitters(link)) == 0]:
        raise DronewatchError(
            f"No signal was found in a whole frame of {', '.join(silent)}. Record that link again,"
            " nearer or for longer, or leave it out."
        )
    seen = list_emitters(cache, [*links, BACKGROUND])
    if settings.recipe == Recipe.DEFAULT:
        fitted = _fit_emitters(cache, seen, links, pretrained, settings, is_ambient)
    else:
        fitted = _fit_frames(cache, seen, geometry, settings)

    classes = [LinkClass(label=link, kind="drone") for link in links]
    if len(fitted.gate.counts) > len(links):
        classes.append(LinkClass(label=BACKGROUND, kind="ambient"))
    members = (fitted.members.ids[fitted.members.labels == n] for n in range(len(classes)))
    memory = [
        [deflate(cache.view(one)) for one in sample_evenly(ids, REMEMBERED[link.kind])]
        for link, ids in zip(classes, members, strict=True)
    ]
    provenance = [f"Trained on {data}, {fitted.how}."]
    return Model(
        settings.recipe, geometry, classes, fitted.networks, fitted.gate, memory, provenance
    )


def _fit_emitters(
    cache: EmitterCache,
    seen: EmitterTable,
    links: list[str],
    networks: Networks,
    settings: Settings,
    is_ambient: AmbientTest,
) -> Fitted:
    background, embeddings = len(links), embed(cache, seen.ids, networks)
    familiar = is_ambient(embeddings)

    def fitted_on(
        networks: Networks, embeddings: Embeddings, unseen_folds: Sequence[int], how: str
    ) -> Fitted:
        classes = attribute(embeddings, seen, background, familiar)
        if shared := [link for number, link in enumerate(links) if number not in classes]:
            raise DronewatchError(
                f"Only what other classes hold too was found in {', '.join(shared)}. If that is"
                " drone-free air, name it with --ambient. Otherwise record the link again, nearer."
            )
        gate = fit_gate(embeddings, seen, classes, background, settings.accept, unseen_folds)
        members = seen._replace(labels=classes).only(classes != UNCLEAR)
        return Fitted(networks, gate, members, f"to accept {settings.accept:.1%}, {how}")

    frozen = fitted_on(networks, embeddings, range(FOLDS), "with the pretrained encoder as it is")
    if not has_pytorch():
        log.info("PyTorch is not installed, so the classes are fitted on the pretrained encoder.")
        return frozen
    steps = settings.steps
    if steps is None:
        steps = _useful_steps(frozen.gate, background, settings.accept)
    if steps == 0:
        return frozen

    from dronewatch.neural.contrastive import fine_tune

    held_out = calibration_fold(frozen.members)
    lessons = frozen.members.only(frozen.members.folds != held_out)
    if len(np.unique(lessons.labels)) < 2:
        raise DronewatchError("Fine-tuning needs two classes of several frames. Drop --steps.")
    tuned = fine_tune(networks, cache, lessons, background, steps, settings.seed)
    how = f"fine-tuned for {steps} steps from seed {settings.seed}"
    return fitted_on(tuned, embed(cache, seen.ids, tuned), [held_out], how)


def calibration_fold(members: EmitterTable) -> int:
    """It sets the thresholds, so the encoder must not see it. A class of few recordings has few."""
    classes = [len(np.unique(members.labels[members.folds == fold])) for fold in range(FOLDS)]
    return max(range(FOLDS), key=lambda fold: (classes[fold], fold == FOLDS // 2))


def _useful_steps(gate: Gate, links: int, accept: float) -> int:
    """Fine-tuning gains nothing on few frames, or where the classes are tight already."""
    sizes = gate.counts[:links]
    if links < 2 or np.median(sizes) < ENOUGH_TO_TUNE or is_tight(gate, accept):
        return 0
    return int(np.clip(sizes.sum() // 4, *TUNING_STEPS))


def _fit_frames(
    cache: EmitterCache, seen: EmitterTable, geometry: Geometry, settings: Settings
) -> Fitted:
    from dronewatch.training.trainers.paper import train_paper_encoder

    networks, steps = train_paper_encoder(cache, seen, geometry, settings)
    embeddings = embed(cache, seen.ids, networks)
    gate = GaussianGate.fit([embeddings[seen.labels == one] for one in np.unique(seen.labels)])
    how = f"by the recipe {settings.recipe.value}, for {steps} steps from seed {settings.seed}"
    return Fitted(networks, gate, seen, how)
