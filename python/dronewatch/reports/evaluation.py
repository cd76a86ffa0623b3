"""An evaluation as tables for a terminal, and as one HTML page that needs no other file."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from rich import box
from rich.table import Column, Table
from rich.text import Text

from dronewatch.evaluation.metrics import MEANINGS, Figures, kind_of
from dronewatch.evaluation.scoring import FrameResult
from dronewatch.reports.html import BLUE, ORANGE, chart, picture, render

COLOURS = {"known": BLUE, "unknown": ORANGE}
LOWEST_SCORE = 0.1


def headlines(figures: Figures) -> list[tuple[str, str, str]]:
    """Each figure's name, value and meaning."""
    values = ((getattr(figures, key), words) for key, words in MEANINGS.items())
    return [(name, f"{value:.3f}", text) for value, (name, text) in values if value is not None]


def notes(figures: Figures) -> list[str]:
    return [f"{name} is scored as {' or '.join(its)}." for name, its in figures.stands_for.items()]


def tables(figures: Figures) -> list[Table | Text]:
    numbers = (Column(name, justify="right") for name in ("Frames", "Right", "Unknown", "Unheard"))
    classes = Table("Class", "Kind", *numbers, "Mistaken for", box=box.SIMPLE_HEAD)
    for one in figures.classes:
        others = sorted(one.named.keys() - {one.label}, key=lambda name: (-one.named[name], name))
        counts = one.frames, f"{one.right:.3f}", one.called_unknown, one.unheard
        mistakes = ", ".join(f"{name} ({one.named[name]})" for name in others[:2])
        classes.add_row(Text(one.label), one.kind, *map(str, counts), Text(mistakes))
    overall = Table(box=box.SIMPLE_HEAD, show_header=False)
    for row in headlines(figures):
        overall.add_row(*row)
    return [classes, overall, *map(Text, notes(figures))]


def page(figures: Figures, title: str) -> str:
    known = [one.label for one in figures.classes if one.kind == "known"]
    others = {name for one in figures.classes for name in one.named}.difference(known)
    return render(
        "evaluation.html",
        title=title,
        notes=figures.provenance + notes(figures),
        figures=figures,
        headlines=headlines(figures),
        answers=known + sorted(others),
        scores=picture(_scores(figures.results)),
        by_snr=picture(_by_snr(figures)),
    )


def _scores(results: Sequence[FrameResult]) -> Axes:
    axes = chart(f"Lowest score in the frame ({LOWEST_SCORE} or less at the left)", "Frames")
    scored = [one for one in results if math.isfinite(one.score)]
    edges = np.geomspace(LOWEST_SCORE, max([3, *(one.score for one in scored)]), 50).tolist()
    for kind, colour in COLOURS.items():
        scores = [max(one.score, LOWEST_SCORE) for one in scored if kind_of(one) == kind]
        axes.hist(scores, edges, color=colour, alpha=0.6, label=kind)
    axes.axvline(1, color="black", linestyle="--", linewidth=1, label="threshold")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(frameon=False)
    return axes


def _by_snr(figures: Figures) -> Axes:
    axes = chart("Measured SNR (dB)", "Right")
    for kind, colour in COLOURS.items():
        steps = [one for one in figures.by_snr if one.kind == kind and one.snr_db is not None]
        places, heights = np.array([[one.snr_db, one.right] for one in steps]).reshape(-1, 2).T
        axes.plot(places, heights, color=colour, label=kind)
        sizes = [8 + 400 * one.frames / figures.frames for one in steps]
        axes.scatter(places, heights, sizes, color=colour)
    axes.set_ylim(-0.05, 1.05)
    axes.legend(frameon=False)
    return axes
