"""An experiment's plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dronewatch.experiments.results import Accuracy, Point, Spread, Trial
from dronewatch.reports.html import BLUE, ORANGE

COLOURS, MARKERS, GREY = colormaps["tab10"](range(10))[np.r_[:7, 8, 9]], "o^sDv", "#9aa3ad"
LONGEST_NAME, MOST_NAMES = 24, 20


def confusion(trial: Trial) -> Figure:
    """The paper's Figure 2. Each row is divided by its frames."""
    rows = trial.open_set.classes
    known = [one.label for one in rows if one.kind == "known"]
    names = known + sorted({name for one in rows for name in one.named} - {*known})
    counts = [
        [*(one.named.get(it, 0) for it in names), one.called_unknown, one.unheard] for one in rows
    ]
    shares = np.array(counts) / [[one.frames] for one in rows]
    cell = min(0.3, 16 / len(rows))
    figure = Figure((3 + cell * len(counts[0]), 2.4 + cell * len(rows)), layout="constrained")
    axes = figure.add_subplot(title=trial.recipe, xlabel="Answer", ylabel="True class")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    answers = [*map(_short, names), "(unknown)", "(no detection)"]
    axes.set_xticks(range(len(answers)), answers, rotation=90, size=27 * cell)
    axes.set_yticks(range(len(rows)), [_short(one.label) for one in rows], size=27 * cell)
    for text, row in zip(axes.get_yticklabels(), rows, strict=True):
        text.set_color(ORANGE if row.kind == "unknown" else "black")
    axes.axhline(len(known) - 0.5, color=ORANGE, linewidth=1)
    axes.axvline(len(names) - 0.5, color=ORANGE, linewidth=1)
    for row, column in np.argwhere(shares >= 0.005):
        share = shares[row, column]
        style = {"color": "white" if share > 0.5 else "black", "size": 23 * cell}
        axes.text(column, row, f"{100 * share:.0f}", style, ha="center", va="center")
    return figure


def clusters(trial: Trial) -> Figure:
    """The paper's Figure 3."""
    figure = Figure((11, 4.2), layout="constrained")
    found, true = figure.subplots(1, 2)
    numbers = sorted({one.cluster for one in trial.map if one.cluster})
    groups = {f"Cluster {n}": [one for one in trial.map if one.cluster == n] for n in numbers}
    _scatter(
        found, [*groups.items()], "In no cluster", [one for one in trial.map if not one.cluster]
    )
    classes = [(it, [one for one in trial.map if one.label == it]) for it in sorted(trial.unknown)]
    others = [one for one in trial.map if one.label not in trial.unknown]
    _scatter(true, classes, "Not an unknown class", others)
    found.set_title(f"{trial.recipe}: predicted clusters")
    true.set_title("True classes")
    return figure


def forgetting(trials: Sequence[Trial]) -> Figure:
    """Of one recipe's splits, with a band of one deviation."""
    figure = Figure((11, 3.4), layout="constrained")
    steps = list(zip(*(one.sequence for one in trials), strict=True))
    curves = {
        ("First classes", BLUE): [[[one.first] for one in step] for step in steps],
        ("Earlier arrivals", "#2b8a5b"): [
            [[*one.arrived.values()][:-1] for one in step] for step in steps
        ],
        ("Latest arrival", ORANGE): [
            [[*one.arrived.values()][-1:] for one in step] for step in steps
        ],
    }
    titles = {"closed_set": f"{trials[0].recipe}: closed-set", "gated": "Through the gate"}
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        axes.set(title=title, xlabel="Classes that have arrived", ylabel="Accuracy")
        for (name, colour), curve in curves.items():
            spreads = [Spread.of(_mean(its, key) for its in step) for step in curve]
            means, widths = np.array([(one.mean, one.deviation or 0) for one in spreads], float).T
            axes.plot(means, "o-", color=colour, label=name)
            band = means - widths, means + widths
            axes.fill_between(range(len(means)), *band, color=colour, alpha=0.15, linewidth=0)
        axes.set_ylim(-0.04, 1.04)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=axes.lines, loc="outside right center", frameon=False)
    return figure


def _mean(accuracies: Sequence[Accuracy], key: str) -> float | None:
    return Spread.of(getattr(one, key) for one in accuracies).mean


def _scatter(
    axes: Axes, groups: list[tuple[str, list[Point]]], rest_name: str, rest: list[Point]
) -> None:
    def drawn(points: list[Point], **style: object) -> Line2D:
        places = [one.x for one in points], [one.y for one in points]
        return axes.plot(*places, linestyle="", markersize=4, alpha=0.8, **style)[0]  # type: ignore[arg-type,unused-ignore]

    last = [(drawn(rest, color=GREY, marker="x"), rest_name)] if rest else []
    legend = []
    for number, (name, points) in enumerate(groups):
        turn, colour = divmod(number, len(COLOURS))
        line = drawn(points, color=COLOURS[colour], marker=MARKERS[turn % len(MARKERS)])
        legend.append((line, _short(name)))
    if legend := legend[:MOST_NAMES] + last:
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 8}
        lines, names = zip(*legend, strict=True)
        # Named afterwards, because a legend drops a name that starts with an underscore.
        for text, name in zip(
            axes.legend(lines, "x" * len(lines), **place).texts, names, strict=True
        ):
            text.set_text(name)
    axes.set(xticks=[], yticks=[])


def _short(name: str) -> str:
    """A pair of dollar signs would be taken for a formula."""
    return (name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…").replace(
        "$", r"\$"
    )
