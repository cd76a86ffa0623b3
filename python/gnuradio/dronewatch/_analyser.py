import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pmt
from gnuradio.dronewatch._gate import AnalysisSender
from gnuradio.dronewatch._packets import Packet
from gnuradio.dronewatch._separator import frame_in
from gnuradio.dronewatch._tracker import tracker

from dronewatch.core.records import FrameRecord
from dronewatch.detector import Detector
from dronewatch.history.pictures import PicturedRecord
from dronewatch.recognition.pipeline import Analysis

TICKETS = pmt.intern("tickets")
HELD_BYTES = 64 << 20  # of levels, while the tracker is behind


class Analyser(AnalysisSender):
    """Separator, encoder and gate in one thread, which saves a tenth of the chain's time.

    Each record also waits in `records`, under the number that is sent on `tickets`. It has its
    frame's levels with it, for the history's pictures.
    """

    def __init__(self, detector: Detector, on_analysis: Callable[[Analysis], None] | None) -> None:
        super().__init__(np.float32, "framer")
        self._detector, self._geometry = detector, detector.model.geometry
        self._on_analysis = on_analysis
        self.records: dict[int, FrameRecord] = {}
        self._tickets = itertools.count()
        self.message_port_register_out(TICKETS)

    def must_wait(self) -> bool:
        return self.is_congested(TICKETS) or super().must_wait()

    def handle(self, packet: Packet) -> None:
        analysis = self._detector.analyse(frame := frame_in(packet, self._geometry))
        if self._on_analysis:
            self._on_analysis(analysis)
        record = analysis.record
        if self._detector.site and len(self.records) * frame.levels.nbytes < HELD_BYTES:
            record = PicturedRecord(**vars(record), levels=frame.levels)
        self.records[ticket := next(self._tickets)] = record
        self.message_port_pub(TICKETS, pmt.from_long(ticket))
        self.send(analysis)


class TicketTracker(tracker):
    """Takes an analyser's records as they are. Through PMT they cost more than tracking does."""

    analyser: Analyser

    def receive(self, message: Any) -> None:
        if pmt.is_integer(message):
            self.track(self.analyser.records.pop(pmt.to_long(message)))
        else:
            super().receive(message)
