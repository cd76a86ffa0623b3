import numpy as np
import pmt
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack, unpack

from dronewatch.core.defaults import CPU
from dronewatch.detector import Detector
from dronewatch.errors import DronewatchError
from dronewatch.separation.base import Emitters


class encoder(PacketWriter):
    """Embeds each emitter.

    Input: the separator's stream.
    Output: the same, with the embeddings and the name of the model that made them, for the gate.

    Args:
        model: a model's or a site's folder. Empty is the starter.
        site: one whose new versions are taken up at the next frame. It is made if it is missing.
        provider: where onnxruntime runs.
    """

    def __init__(self, model: str = "", site: str = "", provider: str = CPU) -> None:
        super().__init__(np.uint8, np.uint8)
        self._detector = Detector(model, site=site, provider=provider)
        self._reader = PacketReader(self, "separator", self._embed)

    def take(self, items: np.ndarray) -> None:
        self._reader.read(items)

    def _embed(self, packet: Packet) -> None:
        model = self._detector.model
        emitters = Emitters(*unpack(packet.items, len(Emitters._fields), "separator"))
        if emitters.views.shape[1] != model.geometry.rows:
            raise DronewatchError(
                "The separator's views are not the size of the encoder's model. Give every block"
                " the same model."
            )
        folder = pmt.intern(str(self._detector.folder))
        header = pmt.dict_add(packet.header, pmt.intern("model"), folder)
        self.send(Packet(header, pack([*emitters, model.embed(emitters)])))
