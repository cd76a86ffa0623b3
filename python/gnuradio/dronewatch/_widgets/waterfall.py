"""One frame, with a box on each burst of a link and a name beside each link."""

from itertools import chain

from gnuradio.dronewatch._messages import picture_from_pdu
from gnuradio.dronewatch._playlist import Box, Scene
from gnuradio.dronewatch._widgets.axes import CENTRED, draw_axes, margins
from gnuradio.dronewatch._widgets.captions import find_place
from gnuradio.dronewatch._widgets.picture import to_image
from gnuradio.dronewatch._widgets.style import BACKGROUND, FAINT_TEXT, Colours, class_name
from PyQt5.QtCore import QRect, QSize, Qt
from PyQt5.QtGui import QPainter, QPaintEvent, QPen, QRegion
from PyQt5.QtWidgets import QSizePolicy, QWidget

from dronewatch.core.records import Origin

CLEARANCE = 3  # pixels between a burst and its box, which would hide a thin one
NAME_PADDING = QSize(10, 2)
WIDEST_NAME = 200  # pixels

Outlines = dict[str | None, list[QRect]]  # by label


class Waterfall(QWidget):
    def __init__(self, colours: Colours) -> None:
        super().__init__()
        self._colours = colours
        self.scene: Scene | None = None
        self.names: dict[str, QRect] = {}  # as last drawn
        self.setMinimumSize(QSize(320, 120).grownBy(margins(self.fontMetrics())))
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)

    @property
    def plot(self) -> QRect:
        return self.rect().marginsRemoved(margins(self.fontMetrics()))

    def sizeHint(self) -> QSize:
        return QSize(900, 520)

    def show_scene(self, scene: Scene | None) -> None:
        if scene is not self.scene:
            self.scene = scene
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if self.scene is None:
                painter.setPen(FAINT_TEXT)
                painter.drawText(self.rect(), CENTRED, "Waiting for pictures and detections")
                return
            _, pixels = picture_from_pdu(self.scene.pdu)
            plot = self.plot
            painter.drawImage(plot, to_image(pixels, plot.size()))
            draw_axes(painter, plot, self.scene.origin)
            outlines = {
                label: [_outline(box, self.scene.origin, plot) for box in boxes]
                for label, boxes in self.scene.links.items()
            }
            self._draw_boxes(painter, outlines)
            self._draw_names(painter, outlines)

    def _draw_boxes(self, painter: QPainter, outlines: Outlines) -> None:
        for label, boxes in outlines.items():
            line = Qt.PenStyle.DotLine if label is None else Qt.PenStyle.SolidLine
            painter.setPen(QPen(self._colours.of(label), 2, line, join=Qt.PenJoinStyle.MiterJoin))
            for box in boxes:
                painter.drawRect(box)

    def _draw_names(self, painter: QPainter, outlines: Outlines) -> None:
        font, bursts, taken = self.fontMetrics(), QRegion(), QRegion()
        for box in chain(*outlines.values()):
            bursts += box
        self.names = {}
        painter.setPen(BACKGROUND)
        # A link with few bursts has few places for its name, so it chooses first.
        for label in sorted(outlines, key=lambda label: len(outlines[label])):
            name = font.elidedText(class_name(label), Qt.TextElideMode.ElideRight, WIDEST_NAME)
            size = font.size(Qt.TextFlag.TextSingleLine, name) + NAME_PADDING
            if place := find_place(size, outlines[label], self.plot, bursts, taken):
                painter.fillRect(place, self._colours.of(label))
                painter.drawText(place, CENTRED | Qt.TextFlag.TextSingleLine, name)
                self.names[name] = place
                taken += place


def _outline(box: Box, origin: Origin, plot: QRect) -> QRect:
    top, bottom = (plot.top() + row * plot.height() // origin.rows for row in box[:2])
    left, right = (plot.left() + column * plot.width() // origin.columns for column in box[2:])
    burst = QRect(left, top, right - left, bottom - top)
    return burst.adjusted(-CLEARANCE, -CLEARANCE, CLEARANCE, CLEARANCE) & plot
