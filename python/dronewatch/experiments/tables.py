"""An experiment's tables: means for a reader, and every trial's figures for a spreadsheet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dronewatch.experiments.results import Results, Spread, Trial, Update, grouped

Cell = str | float | None
Row = dict[str, Cell]

PAPER = "The paper (other data)"
HEADLINES = {
    "known_right": "Known right",
    "tur": "Unknown rejected",
    "auroc": "AUROC",
    "purity": "Purity",
    "old_accuracy": "Old",
    "new_accuracy": "New",
    "forgetting": "Forgetting",
}
INDICES = {
    "clusters": "Clusters",
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "explained_variance": "Explained variance",
    "composite": "Composite",
    "purity": "Purity",
    "ari": "ARI",
}
ACCURACIES = {
    "trained_on": "Frames trained on",
    "old_closed_set": "Old, closed-set",
    "new_closed_set": "New, closed-set",
    "old_gated": "Old, through the gate",
    "new_gated": "New, through the gate",
}
COUNTS = "clusters", "calinski_harabasz", "trained_on"
FROZEN = "no training"
# From arXiv 2603.24268, on DroneRFb-Spectra with 18 known classes and 6 unknown.
PAPER_RATIO = "18:6"
PAPER_HEADLINES = {"purity": 0.921, "old_accuracy": 1.0, "new_accuracy": 0.981}
PAPER_TABLE_2 = {
    "K-Means": (None, 0.444, 1399.6, 0.947, 0.698, 0.770, 0.921, None),
    "GMM": (None, 0.388, 1222.7, 1.234, 0.702, 0.682, 0.906, None),
    "Composite": (None, 0.444, 1399.6, 0.947, 0.698, 0.770, 0.921, None),
}
PAPER_TABLE_3 = {
    "0": (360, 0.0, 0.987, None, None),
    "5": (450, 1.0, 0.981, None, None),
    "10": (540, 1.0, 0.985, None, None),
}


class Table(NamedTuple):
    head: list[str]
    rows: list[list[str]]  # the paper's come last


def summary(results: Results) -> Table:
    rows = [
        [one.recipe, one.ratio, str(one.splits), *(_text(one.figures[key]) for key in HEADLINES)]
        for one in results.summaries
    ]
    published = (_text(Spread.of([PAPER_HEADLINES.get(key)])) for key in HEADLINES)
    head = ["Recipe", "Known:unknown", "Splits", *HEADLINES.values()]
    return Table(head, [*rows, [PAPER, PAPER_RATIO, "1", *published]])


def clustering(results: Results) -> Table:
    return _means(results, "clustering", "method", INDICES, PAPER_TABLE_2)


def updates(results: Results) -> Table:
    return _means(results, "updates", "cap", ACCURACIES, PAPER_TABLE_3)


def sheets(trials: Sequence[Trial]) -> dict[str, list[Row]]:
    """By the name of each one's file."""
    found: dict[str, list[Row]] = {}
    for trial in trials:
        own: Row = {"recipe": trial.recipe, "split": trial.split, "ratio": trial.ratio}
        for name, row in _rows(trial):
            found.setdefault(name, []).append(own | row)
    return found


def _rows(trial: Trial) -> Iterator[tuple[str, Row]]:
    yield "summary", {"seed": trial.seed, **trial.headlines()}
    for one in trial.open_set.classes:
        answers = [("named", *pair) for pair in one.named.items()]
        answers += [("unknown", "", one.called_unknown), ("no detection", "", one.unheard)]
        own: Row = {"class": one.label, "kind": one.kind, "frames": one.frames}
        for answer, name, count in answers:
            yield "confusion", own | {"answer": answer, "name": name, "count": count}
    yield from (("clustering", one.model_dump()) for one in trial.clustering)
    yield from (("tsne", one.model_dump()) for one in trial.map)
    yield from (("updates", _flat(one)) for one in trial.updates)
    for count, arrival in enumerate(trial.sequence):
        for label, found in {"": arrival.first, **arrival.arrived}.items():
            group = "new" if label else "first classes"
            yield "sequence", {"arrivals": count, "group": group, "class": label, **dict(found)}


def _flat(update: Update) -> Row:
    row: Row = {"cap": FROZEN if update.cap is None else update.cap}
    sides = {"old": update.old, "new": update.new}
    figures = {f"{side}_{key}": value for side, its in sides.items() for key, value in its}
    return row | {"trained_on": update.trained_on} | figures


def _means(
    results: Results, sheet: str, by: str, columns: dict[str, str], published: dict[str, tuple]
) -> Table:
    def texts(rows: Sequence[dict]) -> list[str]:
        return [_text(Spread.of(row[key] for row in rows), key in COUNTS) for key in columns]

    lines = []
    for trials in grouped(results.trials):
        rows = sheets(trials)[sheet]
        for value in dict.fromkeys(row[by] for row in rows):
            own = [row for row in rows if row[by] == value]
            lines.append([trials[0].recipe, trials[0].ratio, str(value), *texts(own)])
    for name, values in published.items():
        lines.append([PAPER, PAPER_RATIO, name, *texts([dict(zip(columns, values, strict=True))])])
    return Table(["Recipe", "Known:unknown", by.capitalize(), *columns.values()], lines)


def _text(spread: Spread, is_count: bool = False) -> str:
    shown = (one for one in (spread.mean, spread.deviation) if one is not None)
    return " ± ".join(f"{round(one, 1):g}" if is_count else f"{one:.3f}" for one in shown)
