"""The demo's picture: a typical frame of each stage, with what was detected in it."""

import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from dronewatch.cli.demo.scenario import Stage

COLOURS = ("#56b4e9", "#f0e442", "#2fd08a", "#cc79a7", "#e69f00")
UNKNOWN_COLOUR = "#ff5540"


def draw(stages: list[Stage], path: Path) -> None:
    figure = Figure((12, 5), layout="constrained")
    palette = itertools.cycle(COLOURS)
    colours = defaultdict(lambda: next(palette), {"unknown": UNKNOWN_COLOUR})
    for axes, stage in zip(figure.subplots(1, len(stages), sharey=True), stages, strict=True):
        origin, levels, _ = stage.frame
        assert origin.sample_count and origin.rate_hz
        rows, columns = levels.shape
        mhz = np.array([origin.column_edge_hz(edge) for edge in range(columns + 1)]) / 1e6
        ms = np.linspace(0, 1e3 * origin.sample_count / origin.rate_hz, rows + 1)
        extent = mhz[0], mhz[-1], ms[-1], 0
        axes.imshow(levels, cmap="gray", vmin=-3, vmax=30, extent=extent, aspect="auto")
        legend = {}
        for detection in stage.record.detections:
            label = detection.label or "unknown"
            for start, stop, low, high in detection.boxes:
                size = mhz[high] - mhz[low] + 0.2, ms[stop] - ms[start] + 0.4
                box = Rectangle((mhz[low] - 0.1, ms[start] - 0.2), *size, fill=False)
                box.set(edgecolor=colours[label], linewidth=1.3)
                legend[label] = axes.add_patch(box)
        axes.set(title=stage.title, xlabel="MHz", xticks=np.arange(mhz[0].round() + 2, mhz[-1], 4))
        names = sorted(legend)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.12), "ncols": 3}
        axes.legend([legend[name] for name in names], names, fontsize=9, frameon=False, **place)
    figure.axes[0].set_ylabel("ms")
    figure.suptitle("Simulated air. What has no box is ambient traffic, and raises no alert.")
    figure.savefig(path, dpi=100)
