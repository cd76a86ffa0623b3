"""The links that are on the air now."""

from gnuradio.dronewatch._widgets.style import Colours, class_name, clock
from PyQt5.QtCore import QSize, Qt
from PyQt5.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from dronewatch.core.names import short_id
from dronewatch.core.records import Event
from dronewatch.outputs.text import link_name

HEADINGS = "Event", "Class", "Band", "SNR", "Since"
LINES_HIGH = 9


class EventList(QTreeWidget):
    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self._colours = colours
        self._events: list[Event] = []
        self.setHeaderLabels(HEADINGS)
        self.setRootIsDecorated(False)
        self.setSelectionMode(QTreeWidget.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.header().setSectionResizeMode(QHeaderView.Stretch)

    def sizeHint(self) -> QSize:
        return QSize(0, LINES_HIGH * self.fontMetrics().height())

    def show_events(self, events: list[Event]) -> None:
        if events != self._events:
            self._events = events
            scrolled = self.verticalScrollBar().value()
            self.clear()
            self.addTopLevelItems(map(self._row, events))
            self.verticalScrollBar().setValue(scrolled)

    def _row(self, event: Event) -> QTreeWidgetItem:
        band = f"{event.freq_low_hz / 1e6:.1f} to {event.freq_high_hz / 1e6:.1f} MHz"
        name, snr = class_name(link_name(event.label, event.friendly)), f"{event.snr_db:.0f} dB"
        row = QTreeWidgetItem([short_id(event.id), name, band, snr, clock(event.first_time)])
        row.setForeground(HEADINGS.index("Class"), self._colours.of(event.label))
        return row
