"""One entry's picture: example spectrograms, and when and where it was heard."""

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dronewatch.core.arrays import sample_list
from dronewatch.core.records import Json
from dronewatch.recognition.model import Model
from dronewatch.reports.html import BLUE, ORANGE, picture
from dronewatch.reports.review.entries import Entry
from dronewatch.reports.review.measures import Pixel, comparable, has_clock, pixel_of, utc
from dronewatch.reports.review.views import unwarped

LINK_COLOURS = ORANGE, BLUE, "#2b8a5b", "#8250b5"
SMALL = 8.5  # points


def draw_entry(entry: Entry, model: Model) -> str | None:
    """Class names stay out of it, because matplotlib reads `$` as mathematics."""
    heard = comparable(entry.heard)
    placed = bool(heard and heard[0]["rate_hz"])
    views = list(map(model.stored_view, sample_list(entry.views, 3 if placed else 4)))
    if not views:
        return None
    figure = Figure((11.2, 3.7), dpi=120)
    margins = {"left": 0.05, "right": 0.935, "top": 0.98, "bottom": 0.115}
    grid = figure.add_gridspec(2, 2, wspace=0.15, hspace=0.42, **margins)
    separated = model.separator.finds_bursts
    images = unwarped(views) if separated else [view / 255 for view in views]
    pixel, loudest = pixel_of(heard, model.geometry), max(one.max() for one in images)
    for place, image in enumerate(images):
        axes = figure.add_subplot(grid[place])
        _spectrogram(axes, image, pixel, loudest)
    scale = figure.add_axes((0.942, 0.622, 0.008, 0.358))
    figure.colorbar(
        axes.images[0], scale, label=_level_unit(separated, pixel), ticks=MaxNLocator(4)
    )
    if placed:
        _sightings(figure.add_subplot(grid[3]), entry, heard)
    for axes in figure.axes:
        axes.tick_params(labelsize=SMALL, length=2)
        for label in axes.xaxis.label, axes.yaxis.label, axes.xaxis.offsetText:
            label.set_fontsize(SMALL)
    return picture(axes)


def _level_unit(separated: bool, pixel: Pixel | None) -> str:
    return "dB over noise" if separated and pixel else "Level"


def _spectrogram(axes: Axes, image: np.ndarray, pixel: Pixel | None, loudest: float) -> None:
    across, up = (pixel.seconds * 1e3, pixel.hz / 1e6) if pixel else (1, 1)
    length, reach = len(image) * across, image.shape[1] / 2 * up
    axes.imshow(
        image.T,
        "magma",
        aspect="auto",
        interpolation="antialiased",
        origin="lower",
        extent=(0, length, -reach, reach),
        vmin=0,
        vmax=loudest or 1,
    )
    axes.set_xlabel("Time in the frame (ms)" if pixel else "Row")
    axes.set_ylabel("Offset (MHz)" if pixel else "Offset (columns)")
    axes.locator_params(nbins=6)


def _sightings(axes: Axes, entry: Entry, heard: list[Json]) -> None:
    """A bar for each, across the band that it covered. Merged links differ in colour."""
    clock, shown = has_clock(heard[0]), set(map(id, heard))
    for number, link in enumerate(entry.links):
        own = [one for one in link.heard if id(one) in shown]
        times = [dates.date2num(utc(one["time"])) if clock else one["time"] for one in own]
        lows, highs = ([one[edge] / 1e6 for one in own] for edge in ("freq_low_hz", "freq_high_hz"))
        colour = LINK_COLOURS[number % len(LINK_COLOURS)]
        axes.vlines(times, lows, highs, colour, linewidth=3, alpha=0.7, rasterized=True)
    # Against all that the receiver could hear.
    for side in -0.5, 0.5:
        edges = [((one["freq_hz"] or 0) + side * one["rate_hz"]) / 1e6 for one in heard]
        axes.update_datalim([(0, edge) for edge in edges], updatex=False)
    axes.autoscale_view()
    axes.ticklabel_format(useOffset=False)
    axes.locator_params(nbins=5)
    if clock:
        locator = dates.AutoDateLocator(minticks=2, maxticks=7)
        axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    axes.set_xlabel("When it was heard (UTC)" if clock else "When it was heard (s into its input)")
    axes.set_ylabel("Frequency (MHz)" if heard[0]["freq_hz"] else "Offset (MHz)")
    axes.spines[["top", "right"]].set_visible(False)
