"""Write an experiment's results: a page that needs no other file, figures, plots and tables."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from dronewatch.core.files import drafted
from dronewatch.core.sheets import csv_lines
from dronewatch.experiments import plots, tables
from dronewatch.experiments.results import USUAL_CAP, Results, grouped
from dronewatch.reports.html import embedded, render, write_page

REPORT, FIGURES, PLOTS, TABLES = "report.html", "figures.json", "plots", "tables"


def write_report(out: Path, results: Results) -> None:
    write_page(out / FIGURES, results.model_dump_json(indent=1) + "\n")
    for name, rows in tables.sheets(results.trials).items():
        _write_sheet(out / TABLES / f"{name}.csv", rows)
    pictures = []
    for trials in grouped(results.trials):
        first, name = trials[0], f"{trials[0].recipe}-{trials[0].ratio.replace(':', '-')}"
        figures = {
            "confusion": plots.confusion(first),
            "tsne": plots.clusters(first),
            "forgetting": plots.forgetting(trials),
        }
        saved = {kind: _saved(one, out / PLOTS / f"{kind}-{name}") for kind, one in figures.items()}
        pictures.append({"trial": first, **saved})
    page = render(
        "experiment.html",
        title=f"Experiment on {results.dataset}",
        summary=tables.summary(results),
        clustering=tables.clustering(results),
        updates=tables.updates(results),
        pictures=pictures,
        paper=tables.PAPER,
        cap=USUAL_CAP,
    )
    write_page(out / REPORT, page)


def _write_sheet(path: Path, rows: Sequence[tables.Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    with drafted(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(csv_lines([rows[0], *(row.values() for row in rows)]))


def _saved(figure: Figure, stem: Path) -> str:
    """As SVG and PNG. Returns the `src` of an image."""
    stem.parent.mkdir(exist_ok=True)
    # The SVG keeps its text, so a browser shows the scripts that matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        for suffix in ".png", ".svg":
            with drafted(stem.with_suffix(suffix)) as draft:
                figure.savefig(draft, dpi=130)
    return embedded("svg+xml", stem.with_suffix(".svg").read_bytes())
