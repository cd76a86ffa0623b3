"""The scales around the waterfall: frequency, time and level."""

import math
from collections.abc import Iterator

import numpy as np
from gnuradio.dronewatch._messages import PICTURE_LOWEST_DB, PICTURE_STEPS_PER_DB
from gnuradio.dronewatch._widgets.picture import BRIGHTEST_DB, DARKEST_DB, to_image
from gnuradio.dronewatch._widgets.style import FAINT_TEXT, TEXT, clock
from PyQt5.QtCore import QMargins, QRect, Qt
from PyQt5.QtGui import QFontMetrics, QPainter

from dronewatch.core.records import Origin

TICK = 4  # pixels
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


def margins(font: QFontMetrics) -> QMargins:
    line = font.height()
    return QMargins(5 * line // 2, 2 * line, 4 * line, 3 * line)


def draw_axes(painter: QPainter, plot: QRect, origin: Origin) -> None:
    painter.setPen(FAINT_TEXT)
    _draw_frequencies(painter, plot, origin)
    _draw_times(painter, plot, origin)
    _draw_levels(painter, plot)
    painter.setPen(TEXT)
    tuning = f"{origin.freq_hz / 1e6:g} MHz, " if origin.freq_hz else ""
    _write(painter, plot.center().x(), _heading(painter, plot), tuning + clock(origin.time or 0))


def _draw_frequencies(painter: QPainter, plot: QRect, origin: Origin) -> None:
    low, high = ((origin.column_edge_hz(edge) or 0) / 1e6 for edge in (0, origin.columns))
    line, foot = painter.fontMetrics().height(), plot.bottom() + TICK
    for offset, text in _ticks(low, high, plot.width(), 5 * line):
        x = plot.left() + offset
        painter.drawLine(x, plot.bottom(), x, foot)
        _write(painter, x, foot + line * 2 // 3, text)
    unit = "MHz" if origin.freq_hz else "MHz from the centre"
    _write(painter, plot.center().x(), foot + 2 * line, unit)


def _draw_times(painter: QPainter, plot: QRect, origin: Origin) -> None:
    assert origin.sample_count and origin.rate_hz
    length_ms = 1e3 * origin.sample_count / origin.rate_hz
    line, edge = painter.fontMetrics().height(), plot.left() - TICK
    for offset, text in _ticks(0, length_ms, plot.height(), 3 * line):
        y = plot.top() + offset
        painter.drawLine(edge, y, plot.left(), y)
        _write(painter, edge - line, y, text)
    _write(painter, edge - line, _heading(painter, plot), "ms")


def _draw_levels(painter: QPainter, plot: QRect) -> None:
    line = painter.fontMetrics().height()
    bar = QRect(plot.right() + line * 2 // 3, plot.top(), line * 2 // 3, plot.height())
    decibels = np.linspace(BRIGHTEST_DB, DARKEST_DB, bar.height())[:, None]
    steps = (decibels - PICTURE_LOWEST_DB) * PICTURE_STEPS_PER_DB
    painter.drawImage(bar, to_image(steps.astype(np.uint8), bar.size()))
    for offset, text in _ticks(DARKEST_DB, BRIGHTEST_DB, bar.height(), 4 * line):
        _write(painter, bar.right() + line, bar.bottom() - offset, text)
    _write(painter, bar.right() + line, _heading(painter, plot), "dB")


def _ticks(low: float, high: float, length: int, spacing: int) -> Iterator[tuple[int, str]]:
    """Round numbers at least `spacing` pixels apart, each with its distance from `low`."""
    least = (high - low) * spacing / length
    decade = 10 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
    for count in range(math.ceil(low / step), math.floor(high / step) + 1):
        yield round((count * step - low) / (high - low) * length), f"{count * step:.9g}"


def _heading(painter: QPainter, plot: QRect) -> int:
    return plot.top() - painter.fontMetrics().height() * 5 // 4


def _write(painter: QPainter, x: int, y: int, text: str) -> None:
    """Centred on that point."""
    painter.drawText(QRect(x, y, 1, 1), CENTRED, text)
