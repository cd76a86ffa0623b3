import numpy as np
from gnuradio.dronewatch._gate import Judging
from gnuradio.dronewatch._messages import from_pmt
from gnuradio.dronewatch._models import CurrentModel
from gnuradio.dronewatch._packets import Packet
from gnuradio.dronewatch._separator import levels_in

from dronewatch.frames.frame import Origin


class Analyser(Judging):
    """Separator, encoder and gate in one thread, which saves a tenth of the chain's time."""

    def __init__(self, model: str, site: str, provider: str) -> None:
        super().__init__(np.float32, "framer")
        self._current = CurrentModel(model, site, provider)

    def hear(self, packet: Packet) -> None:
        model = self._current()
        emitters = model.separate(levels_in(packet, model))
        self.judge(Origin(**from_pmt(packet.header)), emitters, model.embed(emitters.views), model)
