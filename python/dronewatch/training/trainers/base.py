"""What every trainer is, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import ClassVar, NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, nearest_squares
from dronewatch.core.defaults import ACCEPT, Budget
from dronewatch.core.pytorch import has_pytorch
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.calibration import FOLDS
from dronewatch.recognition.manifest import Ambience
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.recipes import DEFAULT, Recipe
from dronewatch.separation.base import Emitters
from dronewatch.training.cache import EmitterCache
from dronewatch.training.extraction import EmitterTable
from dronewatch.training.labels import Labels

CLASSES_PER_SIDE = 8
SAME = 0.01  # a squared distance that is only rounding


class Settings(NamedTuple):
    """What a user can choose about training."""

    recipe: Recipe = DEFAULT
    accept: float = ACCEPT
    seed: int = 0
    steps: int | None = None  # None: as the data set's size suggests
    sure_labels: bool = False  # as a simulation's are


class TrainingSet(NamedTuple):
    cache: EmitterCache
    table: EmitterTable
    links: list[str]  # the labels, by number. Background comes after them.


class Pretrained(NamedTuple):
    networks: Networks
    # Tells traffic that is already known, from those networks' embeddings.
    is_ambient: Callable[[Embeddings], np.ndarray] = lambda points: np.zeros(len(points), bool)


class Fitted(NamedTuple):
    networks: Networks
    gate: Gate
    members: EmitterTable  # labelled by their class
    how: str  # for the model's provenance
    ambience: Ambience = Ambience()


class ReplaySet(NamedTuple):
    """Views from the model's memory, each with the number of its class."""

    views: list[bytes]
    classes: Numbers

    def balanced(self, new: list[int], step: int, per_class: int) -> Numbers:
        """A batch's indices: half of new classes and half of old, and each class counts alike."""
        rng, present, chosen = np.random.default_rng(step), np.unique(self.classes), []
        for side in np.intersect1d(present, new), np.setdiff1d(present, new):
            for number in np.resize(rng.permutation(side), CLASSES_PER_SIDE if len(side) else 0):
                chosen += list(rng.choice(np.flatnonzero(self.classes == number), per_class))
        return np.array(chosen)


class Candidate(NamedTuple):
    model: Model  # with a fine-tuned encoder, which is not exported yet
    steps: int


class Trainer(ABC):
    retunes: ClassVar[bool]  # whether a scarce class is also read slightly retuned

    @abstractmethod
    def check(self, settings: Settings) -> None:
        """Refuse what it cannot do, before any work."""

    @abstractmethod
    def label(self, labels: Labels, frame: Frame, emitters: Emitters) -> list[str | None]:
        """Each emitter's label, or None to leave it out."""

    @abstractmethod
    def fit(self, data: TrainingSet, settings: Settings, pretrained: Pretrained) -> Fitted: ...

    @abstractmethod
    def update(
        self, model: Model, replay_set: ReplaySet, new: list[int], budget: Budget
    ) -> Candidate:
        """The training step of Algorithm 2, for the classes numbered `new`."""


def trainer_for(recipe: Recipe) -> Trainer:
    """Imported only now, so that a sensor does not wait for libraries that it never uses."""
    return import_module(f"{__package__}.{recipe.trainer}").TRAINER


def require_pytorch() -> None:
    if not has_pytorch():
        raise DronewatchError(
            "Training an encoder needs PyTorch. Run `make env`, or install the `train` extra."
        )


def calibration_fold(members: EmitterTable) -> int:
    """It sets the thresholds, so the encoder must not see it. A class of few recordings has few."""
    classes = [len(np.unique(members.labels[members.folds == fold])) for fold in range(FOLDS)]
    return max(range(FOLDS), key=lambda fold: (classes[fold], fold == FOLDS // 2))


def same_examples(embeddings: Embeddings, gate: Gate) -> tuple[np.ndarray, Numbers]:
    """Which of these very embeddings the gate holds, and the examples that they are."""
    nearest, squares = nearest_squares(embeddings, gate.examples)
    return squares < SAME, nearest[squares < SAME]


def snapped(gate: Gate, old: Gate, before: Embeddings, after: Embeddings) -> Gate:
    """An example whose view is remembered gets its true new embedding, and not an estimate."""
    (held, places), examples = same_examples(before, old), gate.examples.copy()
    examples[places] = after[held]
    return replace(gate, examples=examples)
