"""What an experiment measures. A figure is None if there was no frame for it."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from pydantic import BaseModel

from dronewatch.core.records import Json
from dronewatch.evaluation.metrics import ClassResult

USUAL_CAP = 5  # of the headline figures and of the sequence


class OpenSet(BaseModel):
    known_right: float | None
    tur: float | None
    tkr: float | None
    kp: float | None
    auroc: float | None
    classes: list[ClassResult]


class ClusterFigures(BaseModel):
    """A row of the paper's Table II."""

    method: str
    clusters: int
    silhouette: float | None = None
    calinski_harabasz: float | None = None
    davies_bouldin: float | None = None
    explained_variance: float | None = None
    composite: float | None = None
    purity: float | None
    ari: float | None


class Point(BaseModel):
    """A rejected emitter on the t-SNE map."""

    x: float
    y: float
    cluster: int | None
    label: str


class Accuracy(BaseModel):
    closed_set: float | None
    gated: float | None


class Update(BaseModel):
    """A row of the paper's Table III."""

    cap: int | None  # None: the classes are added, and the encoder stays as it is
    trained_on: int  # frames
    old: Accuracy
    new: Accuracy


class Arrival(BaseModel):
    """The accuracy after one more class has arrived, or before any."""

    label: str | None
    first: Accuracy  # of the classes that the model was trained on
    arrived: dict[str, Accuracy]


class Trial(BaseModel):
    """One recipe on one split."""

    recipe: str
    split: str
    ratio: str  # known to unknown classes
    seed: int
    unknown: list[str]
    open_set: OpenSet
    clustering: list[ClusterFigures]  # the last are the recipe's own, which it learns
    map: list[Point]
    updates: list[Update]
    sequence: list[Arrival]

    def headlines(self) -> dict[str, float | None]:
        (update,) = (one for one in self.updates if one.cap == USUAL_CAP)
        return {
            "known_right": self.open_set.known_right,
            "tur": self.open_set.tur,
            "auroc": self.open_set.auroc,
            "purity": self.clustering[-1].purity,
            "old_accuracy": update.old.closed_set,
            "new_accuracy": update.new.closed_set,
            "forgetting": self.forgetting(),
        }

    def forgetting(self) -> float | None:
        """The mean fall in closed-set accuracy, from each group's best to the sequence's end."""
        curves = [[one.first for one in self.sequence]]
        for label in self.unknown[:-1]:
            curves.append([one.arrived[label] for one in self.sequence if label in one.arrived])
        heights = ([one.closed_set for one in its if one.closed_set is not None] for its in curves)
        return Spread.of(max(its) - its[-1] for its in heights if its).mean


class Spread(BaseModel):
    mean: float | None
    deviation: float | None  # needs two splits

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Spread":
        found = [one for one in values if one is not None]
        return cls(
            mean=fmean(found) if found else None, deviation=stdev(found) if found[1:] else None
        )


class Summary(BaseModel):
    recipe: str
    ratio: str
    splits: int
    figures: dict[str, Spread]


class Results(BaseModel):
    """The first five are the means of the first recipe, at the first ratio."""

    known_right: float | None
    tur: float | None
    purity: float | None
    old_accuracy: float | None
    new_accuracy: float | None
    dataset: str
    summaries: list[Summary]
    trials: list[Trial]

    @classmethod
    def of(cls, dataset: str, trials: Sequence[Trial]) -> "Results":
        summaries = []
        for its in grouped(trials):
            rows = [one.headlines() for one in its]
            figures = {key: Spread.of(row[key] for row in rows) for key in rows[0]}
            summaries.append(
                Summary(recipe=its[0].recipe, ratio=its[0].ratio, splits=len(its), figures=figures)
            )
        means = {key: one.mean for key, one in summaries[0].figures.items()}
        return cls(**means, dataset=dataset, summaries=summaries, trials=list(trials))

    def to_dict(self) -> Json:
        return self.model_dump(mode="json")


def grouped(trials: Sequence[Trial]) -> list[list[Trial]]:
    """The splits of each ratio and recipe, in the order in which those first appear."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.ratio, trial.recipe), []).append(trial)
    return [*groups.values()]
