"""What every gate is."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dronewatch.core.arrays import Embeddings, Numbers, pack
from dronewatch.core.defaults import ACCEPT
from dronewatch.core.validation import Share, public
from dronewatch.errors import DronewatchError
from dronewatch.recognition.gates import calibration

Floats = NDArray[np.float32]
Self = TypeVar("Self", bound="Gate")


class Prediction(NamedTuple):
    """One value for each embedding, in each array."""

    nearest: np.ndarray  # the class, whether or not it accepts
    scores: Floats  # against that class's threshold
    margins: Floats  # how many times further off the second class is

    @property
    def accepted(self) -> NDArray[np.bool_]:
        return self.scores < 1


@dataclass(frozen=True, eq=False, repr=False)
class Gate(ABC):
    """The fields are the keys of a model's `gate.npz`, so none can be renamed."""

    whitening: Floats
    examples: Embeddings  # class after class
    counts: Numbers  # of each class's examples
    thresholds: Floats
    usual_threshold: Floats  # one number, which a discovered class starts with
    # Not stored. A model's classes are numbered, and its manifest names them.
    labels: np.ndarray | None = field(default=None, kw_only=True)

    # If not, a class's only example is its mean, and it cannot grow.
    keeps_examples: ClassVar[bool]
    # The share that `fit` accepts if it is told nothing. None leaves it to `from_classes`.
    usual_accept: ClassVar[float | None]

    @classmethod
    @public
    def fit(
        cls: type[Self],
        embeddings: Any,
        labels: Any,
        groups: Any = None,
        accept: Share | None = None,
    ) -> Self:
        """Fit embeddings of shape (n, dimensions), on any scale, with n labels.

        Thresholds are set on held-out `groups`, such as recordings, to `accept` that share.
        """
        points = _as_embeddings(embeddings)
        names, classes = _numbered(labels, len(points), "labels")

        def gate_of(members: dict[int, Embeddings]) -> Self:
            return cls.from_classes([*members.values()])

        gate = gate_of(calibration.by_class(points, classes))
        if accept := accept or (cls.usual_accept if groups is None else ACCEPT):
            groups = np.arange(len(points)) if groups is None else groups
            folds = calibration.folds_of(_numbered(groups, len(points), "groups")[1], classes)
            scores = calibration.held_out_scores(gate_of, points, classes, folds, classes)
            if np.isnan(scores).all():
                raise DronewatchError(
                    "Thresholds need a class with two groups or more to hold out."
                )
            sizes = gate.counts if cls.keeps_examples else np.bincount(classes)
            each, usual = calibration.class_thresholds(scores, classes, sizes, accept)
            gate = gate.with_thresholds(gate.thresholds * each, gate.usual_threshold * usual)
        return gate if names.tolist() == [*range(len(names))] else replace(gate, labels=names)

    def predict(self, embeddings: ArrayLike) -> Prediction:
        """Score embeddings of shape (n, dimensions) against their nearest class."""
        points = _as_embeddings(embeddings, self.dimensions)
        return self.predict_from(points, self.distances(points))

    def predict_from(self, embeddings: Embeddings, distances: Floats) -> Prediction:
        """The same with their `distances`, which it may overwrite."""
        nearest, scores, margins = self._score(embeddings, distances)
        return Prediction(nearest if self.labels is None else self.labels[nearest], scores, margins)

    @classmethod
    @abstractmethod
    def from_classes(cls: type[Self], classes: Sequence[Embeddings]) -> Self:
        """Before any threshold is calibrated."""

    @abstractmethod
    def distances(self, embeddings: Embeddings) -> Floats:
        """From each embedding to each class, of shape (n, classes)."""

    @abstractmethod
    def _score(self, embeddings: Embeddings, distances: Floats) -> Prediction: ...

    @abstractmethod
    def project(self, embeddings: Embeddings) -> Embeddings:
        """Into a space where plain distances mean something, for clustering and maps."""

    @abstractmethod
    def _appended(self: Self, embeddings: Embeddings) -> Self: ...

    @abstractmethod
    def _deleted(self: Self, number: int) -> Self: ...

    def with_class(self: Self, embeddings: ArrayLike, label: Any = None) -> Self:
        """With one more class, last. Its label is its number, if it is given none."""
        points, count = _as_embeddings(embeddings, self.dimensions), len(self.counts)
        if len(points) == 0:
            raise DronewatchError("A class needs one embedding or more.")
        if self.labels is None and label is None:
            return self._appended(points)
        old = range(count) if self.labels is None else self.labels
        if label in list(old):
            raise DronewatchError(f"There is a class {label!r} already. Give another label.")
        labels = np.array([*old, count if label is None else label], object)
        return replace(self._appended(points), labels=labels)

    def without_class(self: Self, number: int) -> Self:
        """By its place among the classes, whatever its label."""
        if number not in range(len(self.counts)):
            raise DronewatchError(f"{number!r} is no class's number. Count from 0.")
        labels = None if self.labels is None else np.delete(self.labels, number)
        return replace(self._deleted(number), labels=labels)

    @property
    def dimensions(self) -> int:
        return self.examples.shape[1]

    def examples_of(self, number: int) -> Embeddings:
        start = self.counts[:number].sum()
        return self.examples[start : start + self.counts[number]]

    def with_examples(self: Self, number: int, examples: Embeddings) -> Self:
        """With these in the place of a class's own."""
        groups = [self.examples_of(one) for one in range(len(self.counts))]
        groups[number] = examples
        counts = np.array(list(map(len, groups)))
        return replace(self, examples=np.concatenate(groups), counts=counts)

    def with_thresholds(self: Self, each: ArrayLike, usual: ArrayLike) -> Self:
        return replace(
            self, thresholds=np.array(each, np.float32), usual_threshold=np.array(usual, np.float32)
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.name != "labels"}

    @functools.cached_property
    def packed(self) -> bytes:
        """Kept, because compressing it again would be most of the time of naming a class."""
        return pack(self.arrays())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(getattr(self, one.name), getattr(other, one.name))
            for one in fields(self)
        )


def _as_embeddings(values: ArrayLike, dimensions: int | None = None) -> Embeddings:
    array = _as_array(values, "embeddings")
    width = array.shape[-1] if array.ndim == 2 else 0
    if array.dtype.kind not in "iuf" or not 0 < width == (dimensions or width):
        raise DronewatchError(
            f"The embeddings are {array.dtype} of shape {array.shape}. Give real numbers of shape"
            f" (n, {dimensions or 'dimensions'})."
        )
    if not np.isfinite(array).all():
        raise DronewatchError("The embeddings hold NaN or infinity. Leave those rows out.")
    return array.astype(np.float32, copy=False)


def _numbered(values: ArrayLike, count: int, what: str) -> tuple[np.ndarray, Numbers]:
    """The different values, and each one's number among them."""
    array = _as_array(values, what)
    if array.shape != (count,) or count == 0:
        raise DronewatchError(
            f"{count} embeddings have {what} of shape {array.shape}. Give one each."
        )
    try:
        return np.unique(array, return_inverse=True)
    except TypeError as error:
        raise DronewatchError(f"The {what} cannot be sorted. Give numbers or text.") from error


def _as_array(values: ArrayLike, what: str) -> np.ndarray:
    try:
        return np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise DronewatchError(f"The {what} are not an array: {error}") from error
