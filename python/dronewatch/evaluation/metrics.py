"""Sum the frames' results up as the figures that the field reports."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field
from scipy.stats import mannwhitneyu

from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.records import Json
from dronewatch.evaluation.scoring import FrameResult

Kind = Literal["known", "unknown", "background"]
SNR_STEP_DB = 5
MEANINGS = {
    "tkr": ("TKR", "Known frames that got a name"),
    "tur": ("TUR", "Unknown frames with an unknown and no name"),
    "kp": ("KP", "Frames with a name that were named rightly"),
    "known_right": ("Known right", "Known frames with their own name and no other"),
    "auroc": ("AUROC", "How often a known frame scores under an unknown one"),
    "background_quiet": ("Background quiet", "Drone-free frames with no detection"),
}


class ClassResult(BaseModel):
    label: str
    kind: Kind
    frames: int
    right: float
    # Its frames, by answer. A frame with several names counts under each.
    named: dict[str, int]
    called_unknown: int
    unheard: int


class SnrResult(BaseModel):
    kind: Kind
    snr_db: float | None  # the middle of a step, or None for the frames with no detection
    frames: int
    right: float


class Figures(BaseModel):
    """A figure is None if the test had no frame for it."""

    frames: int
    tkr: float | None
    tur: float | None
    kp: float | None
    known_right: float | None
    auroc: float | None
    background_quiet: float | None
    classes: list[ClassResult]
    by_snr: list[SnrResult]
    stands_for: dict[str, list[str]]  # of each class that was scored under other labels
    # Not in the JSON.
    results: list[FrameResult] = Field(exclude=True, repr=False)
    provenance: list[str] = Field(exclude=True, repr=False)  # of the model

    def to_dict(self) -> Json:
        return self.model_dump(mode="json")


def kind_of(result: FrameResult) -> Kind:
    return "known" if result.known else "unknown" if result.strangers else "background"


def summarise(results: Sequence[FrameResult], provenance: Sequence[str] = ()) -> Figures:
    known, unknown, background = (
        [one for one in results if kind_of(one) == kind]
        for kind in ("known", "unknown", "background")
    )
    auroc = None
    if known and unknown:
        wins = mannwhitneyu([one.score for one in unknown], [one.score for one in known]).statistic
        auroc = wins / len(known) / len(unknown)
    stands_for = defaultdict(list)
    for name, label in sorted({pair for one in results for pair in one.aliases}):
        stands_for[name].append(label)
    return Figures(
        frames=len(results),
        tkr=_share(bool(one.named) for one in known),
        tur=_share(one.right for one in unknown),
        kp=_share(one.named == one.known for one in results if one.named),
        known_right=_share(one.right for one in known),
        auroc=auroc,
        background_quiet=_share(one.right for one in background),
        classes=_by_class(results),
        by_snr=_by_snr(known + unknown),
        stands_for=stands_for,
        results=list(results),
        provenance=list(provenance),
    )


def _by_class(results: Sequence[FrameResult]) -> list[ClassResult]:
    groups: dict[tuple[int, Kind, str], list[FrameResult]] = defaultdict(list)
    for one in results:
        for label in one.known:
            groups[0, "known", label].append(one)
        for label in one.strangers:
            groups[1, "unknown", label].append(one)
        if kind_of(one) == "background":
            groups[2, "background", BACKGROUND].append(one)
    return [
        ClassResult(
            label=label,
            kind=kind,
            frames=len(its),
            right=fmean(one.right for one in its),
            named=Counter(name for one in its for name in sorted(one.named)),
            called_unknown=sum(one.any_unknown and not one.named for one in its),
            unheard=sum(not one.any_unknown and not one.named for one in its),
        )
        for (_, kind, label), its in sorted(groups.items())
    ]


def _by_snr(results: Sequence[FrameResult]) -> list[SnrResult]:
    groups: dict[tuple[Kind, float], list[bool]] = defaultdict(list)
    for one in results:
        step = -math.inf if one.snr_db is None else (one.snr_db // SNR_STEP_DB + 0.5) * SNR_STEP_DB
        groups[kind_of(one), step].append(one.right)
    return [
        SnrResult(
            kind=kind,
            snr_db=snr_db if math.isfinite(snr_db) else None,
            frames=len(its),
            right=fmean(its),
        )
        for (kind, snr_db), its in sorted(groups.items())
    ]


def _share(passes: Iterable[bool]) -> float | None:
    listed = list(passes)
    return fmean(listed) if listed else None
