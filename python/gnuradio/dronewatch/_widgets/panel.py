"""The whole display, and the timer that draws it."""

import time

from gnuradio.dronewatch._display_state import DisplayState
from gnuradio.dronewatch._widgets.event_list import EventList
from gnuradio.dronewatch._widgets.style import BACKGROUND, FAINT_TEXT, RULE, TEXT, UNKNOWN, Colours
from gnuradio.dronewatch._widgets.waterfall import Waterfall
from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QFrame, QLabel, QSizePolicy, QSplitter, QVBoxLayout

REFRESH_MS = 200
STYLE_SHEET = f"""
    * {{ background: {BACKGROUND.name()}; color: {TEXT.name()}; border: none; }}
    QLabel, QHeaderView::section {{ color: {FAINT_TEXT.name()}; }}
    QHeaderView::section {{
        background: {BACKGROUND.name()}; padding: 6px;
        border: none; border-bottom: 1px solid {RULE.name()};
    }}
    QTreeView::item {{ padding: 3px; }}
    QScrollBar::handle {{ background: {RULE.name()}; }}
    QSplitter::handle {{ background: {RULE.name()}; height: 1px; }}
"""
FAULT_STYLE = f"background: {UNKNOWN.name()}; color: {BACKGROUND.name()}; font-weight: bold;"


class Panel(QFrame):
    def __init__(self, state: DisplayState) -> None:
        super().__init__()
        self._display_state = state
        colours = Colours()
        self.waterfall, self.events, self.status = Waterfall(colours), EventList(colours), QLabel()
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.status.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.setStyleSheet(STYLE_SHEET)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.waterfall)
        splitter.addWidget(self.events)
        splitter.setStretchFactor(0, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(splitter, 1)
        layout.addWidget(self.status)
        timer = QTimer(self)
        timer.timeout.connect(self.refresh)
        timer.start(REFRESH_MS)

    def showEvent(self, event: QShowEvent | None) -> None:
        # GRC puts widgets in a scroll area, which opens small whatever they ask for.
        window = self.window()
        if not window.testAttribute(Qt.WidgetAttribute.WA_Resized):
            window.resize(window.size().expandedTo(self.sizeHint()))

    def refresh(self) -> None:
        self.waterfall.show_scene(self._display_state.scene_at(time.monotonic()))
        self.events.show_events(self._display_state.events())
        self.status.setText(self._display_state.status)
        self.status.setStyleSheet(FAULT_STYLE if self._display_state.is_faulty else "")
