import numpy as np
import pmt
from gnuradio.dronewatch._models import CurrentModel
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack, unpack

from dronewatch.core.defaults import CPU
from dronewatch.errors import DronewatchError
from dronewatch.separation.burst_separator import Emitters


class encoder(PacketWriter):
    """Emitters in; the same out, with their embeddings and the name of the model that made them.

    Given a site, it takes up each new model version at the next frame.
    """

    def __init__(self, model: str = "", site: str = "", provider: str = CPU) -> None:
        super().__init__(np.uint8, np.uint8)
        self._current = CurrentModel(model, site, provider)
        self._reader = PacketReader(self, "separator", self._embed)

    def take(self, items: np.ndarray) -> None:
        self._reader.read(items)

    def _embed(self, packet: Packet) -> None:
        model = self._current()
        emitters = Emitters(*unpack(packet.items, len(Emitters._fields), "separator"))
        if emitters.views.shape[1] != model.geometry.rows:
            raise DronewatchError(
                "The separator's views are not the size of the encoder's model. Give every block"
                " the same model."
            )
        header = pmt.dict_add(
            packet.header, pmt.intern("model"), pmt.intern(str(self._current.folder))
        )
        self.send(Packet(header, pack([*emitters, model.embed(emitters.views)])))
