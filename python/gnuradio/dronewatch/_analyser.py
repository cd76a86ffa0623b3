from collections.abc import Callable

import numpy as np
from gnuradio.dronewatch._gate import AnalysisSender
from gnuradio.dronewatch._packets import Packet
from gnuradio.dronewatch._separator import frame_in

from dronewatch.detector import Detector
from dronewatch.recognition.pipeline import Analysis


class Analyser(AnalysisSender):
    """Separator, encoder and gate in one thread, which saves a tenth of the chain's time."""

    def __init__(self, detector: Detector, on_analysis: Callable[[Analysis], None] | None) -> None:
        super().__init__(np.float32, "framer")
        self._detector, self._geometry = detector, detector.model.geometry
        self._on_analysis = on_analysis

    def handle(self, packet: Packet) -> None:
        analysis = self._detector.analyse(frame_in(packet, self._geometry))
        if self._on_analysis:
            self._on_analysis(analysis)
        self.send(analysis)
