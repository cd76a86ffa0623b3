"""A spectrogram and a level over time, laid out for the templates. Places are in percent."""

import io
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from dronewatch.console import waterfall
from dronewatch.core.records import Detection, Levels
from dronewatch.history.pictures import Picture
from dronewatch.outputs.text import link_name
from dronewatch.reports.drawing import Axis, coloured
from dronewatch.reports.html import embedded

LEAST_RANGE_DB, NOISE_DB = 25, 2
# They stand out from the spectrogram's own.
COLOURS = "#4fd8ff", "#5df58b", "#b9c3ff", "#f3ff5c", "#00e0c0", "#7aa7ff"
UNKNOWN_COLOUR = "#ffffff"
MOST_BOXES = 200
TREND_SECONDS, TREND_DB = 10, 3
RECENT_SECONDS = 60


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Emitter(NamedTuple):
    name: str
    colour: str
    snr_db: float | None
    boxes: list[Box]


class Spectrogram(NamedTuple):
    image: str
    across: Axis
    down: Axis
    range_db: int
    emitters: list[Emitter]


class Line(NamedTuple):
    across: Axis
    up: Axis
    points: list[tuple[float, float]]


def spectrogram(picture: Picture) -> Spectrogram:
    frame = picture.record
    assert frame.sample_count and frame.rate_hz
    low, high = ((frame.column_edge_hz(edge) or 0) / 1e6 for edge in (0, frame.columns))
    range_db = _range_db(picture.pixels)
    return Spectrogram(
        embedded("png", _coloured(picture.pixels, range_db)),
        Axis("MHz" if frame.freq_hz else "MHz from the centre", low, high),
        Axis("ms", 0, 1e3 * frame.sample_count / frame.rate_hz),
        range_db,
        _emitters(picture),
    )


def scrolled(pixels: np.ndarray, range_db: int) -> tuple[str, Axis]:
    """A waterfall's image, and its axis of time."""
    return embedded("png", _coloured(pixels, range_db)), Axis("s ago", 0, waterfall.SECONDS)


def marked_png(picture: Picture) -> bytes:
    """Frequency runs across it, and time down."""
    plain = _coloured(picture.pixels, _range_db(picture.pixels))
    image = Image.open(io.BytesIO(plain)).convert("RGB")
    scale = np.tile(image.size, 2) / 100
    for emitter in _emitters(picture):
        for x, y, width, height in emitter.boxes:
            corners = np.array([x, y, x + width, y + height]) * scale + [-1, -1, 0, 0]
            ImageDraw.Draw(image).rectangle(corners.tolist(), outline=emitter.colour)
    image.save(file := io.BytesIO(), "png")
    return file.getvalue()


def level_line(levels: Levels, is_recent: bool = False) -> Line:
    last = levels[-1][0] if levels else 0
    shown = [one for one in levels if not is_recent or one[0] > last - RECENT_SECONDS] or [[0, 0]]
    heights = [level for _, level in shown]
    size, unit = (3600, "h") if last > 7200 else (60, "min") if last > 240 else (1, "s")
    across = Axis(f"{unit} from its start", shown[0][0] / size, max(last, shown[0][0] + 1) / size)
    up = Axis("SNR, dB", min(heights) - TREND_DB, max(heights) + TREND_DB)
    points = [
        (round(100 * across.share(time / size), 2), round(100 - 100 * up.share(level), 2))
        for time, level in shown
    ]
    return Line(across, up, points)


def trend(levels: Levels) -> str:
    latest = [one for one in levels if one[0] > levels[-1][0] - TREND_SECONDS]
    if len(latest) < 3:
        return "new" if len(latest) == len(levels) else "sparse"
    times, heights = np.transpose(latest)
    change = np.polyfit(times - times[0], heights, 1)[0] * np.ptp(times)
    return "steady" if abs(change) < TREND_DB else "rising" if change > 0 else "falling"


def _coloured(pixels: np.ndarray, range_db: int) -> bytes:
    return coloured((pixels + NOISE_DB) / (range_db + NOISE_DB))


def _range_db(pixels: np.ndarray) -> int:
    """In steps, so that the noise keeps its colour from frame to frame."""
    return max(LEAST_RANGE_DB, int(pixels.max()) // 15 * 15 + 10)


def _emitters(picture: Picture) -> list[Emitter]:
    frame = picture.record
    across, down = 100 / frame.columns, 100 / frame.rows
    colours = _colours({one.label for one in frame.detections if one.label})

    def emitter(one: Detection) -> Emitter:
        places = (
            (low * across, start * down, (high - low) * across, (stop - start) * down)
            for start, stop, low, high in one.boxes[:MOST_BOXES]
        )
        boxes = [Box(*(round(value, 2) for value in place)) for place in places]
        colour = colours[one.label] if one.label else UNKNOWN_COLOUR
        return Emitter(link_name(one.label, one.friendly), colour, one.snr_db, boxes)

    return list(map(emitter, frame.detections))


def _colours(labels: set[str]) -> dict[str, str]:
    """A link keeps its colour from frame to frame, unless another in the frame has that one."""
    chosen: dict[str, str] = {}
    for label in sorted(labels):
        first = zlib.crc32(label.encode()) % len(COLOURS)
        turn = COLOURS[first:] + COLOURS[:first]
        chosen[label] = next((one for one in turn if one not in chosen.values()), turn[0])
    return chosen
