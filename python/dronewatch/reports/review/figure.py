"""One entry's picture: example spectrograms, and when and where it was heard.

A template draws it, because matplotlib takes a third of a second for each, and a page has dozens.
"""

from collections.abc import Sequence
from datetime import timezone
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import sample_list, shrunk
from dronewatch.core.records import Json
from dronewatch.recognition.model import Model
from dronewatch.reports.drawing import Axis, coloured
from dronewatch.reports.html import BLUE, ORANGE, embedded, render
from dronewatch.reports.review.entries import Entry
from dronewatch.reports.review.measures import Pixel, comparable, has_clock, pixel_of, utc
from dronewatch.reports.review.views import unwarped

LINK_COLOURS = ORANGE, BLUE, "#2b8a5b", "#8250b5"
MOST_PIXELS = 512, 260  # of a spectrogram, in time and in frequency


class Panel(NamedTuple):
    across: Axis
    up: Axis
    image: str | None = None
    bars: Sequence[tuple[str, float, float, float]] = ()  # a colour, a time and a band


def draw_entry(entry: Entry, model: Model) -> str | None:
    """As the `src` of an image."""
    drawing = entry_svg(entry, model)
    return drawing and embedded("svg+xml", drawing.encode())


def entry_svg(entry: Entry, model: Model) -> str | None:
    heard = comparable(entry.heard)
    placed = bool(heard and heard[0]["rate_hz"])
    views = list(map(model.stored_view, sample_list(entry.views, 3 if placed else 4)))
    if not views:
        return None
    separated = model.separator.finds_bursts
    images = unwarped(views, model.geometry.fft) if separated else [view / 255 for view in views]
    pixel, loudest = pixel_of(heard, model.geometry), max(one.max() for one in images) or 1
    panels = [_spectrogram(image / loudest, pixel) for image in images]
    levels = Axis("dB over noise" if separated and pixel else "Level", 0, loudest)
    scale = Panel(levels, levels, _coloured(np.linspace(0, 1, 64)[None]))
    if placed:
        panels.append(_sightings(entry, heard))
    return render("entry.svg", panels=panels, scale=scale).strip()


def _spectrogram(image: np.ndarray, pixel: Pixel | None) -> Panel:
    across, up = (pixel.seconds * 1e3, pixel.hz / 1e6) if pixel else (1, 1)
    length, reach = len(image) * across, image.shape[1] / 2 * up
    return Panel(
        Axis("Time in the frame (ms)" if pixel else "Row", 0, length),
        Axis("Offset (MHz)" if pixel else "Offset (columns)", -reach, reach),
        _coloured(image),
    )


def _coloured(image: np.ndarray) -> str:
    """Levels from 0 to 1."""
    return embedded("png", coloured(shrunk(image, MOST_PIXELS).T[::-1]))


def _sightings(entry: Entry, heard: list[Json]) -> Panel:
    """A bar for each, across the band that it covered. Merged links differ in colour."""
    shown = set(map(id, heard))
    bars = [
        (LINK_COLOURS[number % len(LINK_COLOURS)], one["time"] or 0, *_band_mhz(one))
        for number, link in enumerate(entry.links)
        for one in link.heard
        if id(one) in shown
    ]
    first, last = min(bar[1] for bar in bars), max(bar[1] for bar in bars)
    if clock := has_clock(heard[0]):
        name, margin = f"When it was heard (UTC, from {utc(first):%Y-%m-%d %H:%M})", 2.0
    else:
        name, margin = "When it was heard (s into its input)", 0.01 + abs(last) * 1e-9
    margin = max(margin, (last - first) / 20)
    # Against all that the receiver could hear.
    centres, rate = [one["freq_hz"] or 0 for one in heard], max(one["rate_hz"] for one in heard)
    low, high = min(centres) - 0.55 * rate - 1, max(centres) + 0.55 * rate + 1
    return Panel(
        Axis(name, first - margin, last + margin, timezone.utc if clock else None),
        Axis("Frequency (MHz)" if heard[0]["freq_hz"] else "Offset (MHz)", low / 1e6, high / 1e6),
        bars=bars,
    )


def _band_mhz(sighting: Json) -> tuple[float, float]:
    return sighting["freq_low_hz"] / 1e6, sighting["freq_high_hz"] / 1e6
