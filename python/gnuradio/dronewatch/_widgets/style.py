"""The display's colours, and its words for a class and a time."""

import zlib
from datetime import datetime, timezone

from PyQt5.QtGui import QColor

from dronewatch.core.records import EARLIEST_UTC

BACKGROUND, RULE = QColor("#12151c"), QColor("#2c3340")
TEXT, FAINT_TEXT = QColor("#e4e8ef"), QColor("#9aa4b5")
# No class is red or blue, so none can pass for an unknown or fade into the picture.
UNKNOWN = QColor("#ff5c57")
CLASSES = "#4cf0d8", "#ffa040", "#7dea6b", "#ffd23f", "#ff9bea", "#c3a6ff", "#d9b98c", "#f2f2f2"


class Colours:
    """A class's name picks its colour, run after run, unless another class has that one."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}

    def of(self, label: str | None) -> QColor:
        if label is None:
            return UNKNOWN
        if label not in self._given:
            first = zlib.crc32(label.encode()) % len(CLASSES)
            choices = CLASSES[first:] + CLASSES[:first]
            self._given[label] = min(choices, key=list(self._given.values()).count)
        return QColor(self._given[label])


def class_name(label: str | None) -> str:
    return "unknown" if label is None else label


def clock(time: float) -> str:
    if time >= EARLIEST_UTC:
        return datetime.fromtimestamp(time, timezone.utc).strftime("%H:%M:%S UTC")
    return f"{time:.2f} s"
