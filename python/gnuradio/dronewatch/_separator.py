import numpy as np
import pmt
from gnuradio.dronewatch._handover import TICKET, claim
from gnuradio.dronewatch._messages import from_pmt
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack

from dronewatch.core.defaults import CPU
from dronewatch.core.records import Origin
from dronewatch.detector import Detector
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry


class separator(PacketWriter):
    """Splits each frame into its emitters.

    Input: the framer's stream.
    Output: each frame's emitters, as views with their boxes and I/Q features, for the encoder.

    Args:
        model: a model's or a site's folder. Empty is the starter.
        provider: where onnxruntime runs.
    """

    def __init__(self, model: str = "", provider: str = CPU) -> None:
        super().__init__(np.float32, np.uint8)
        self._model = Detector(model, provider=provider).model
        self._reader = PacketReader(self, "framer", self._separate)

    def take(self, items: np.ndarray) -> None:
        self._reader.read(items)

    def _separate(self, packet: Packet) -> None:
        emitters = self._model.separate(frame_in(packet, self._model.geometry))
        self.send(Packet(pmt.dict_delete(packet.header, pmt.intern(TICKET)), pack(emitters)))


def frame_in(packet: Packet, of_model: Geometry) -> Frame:
    header = from_pmt(packet.header)
    samples, origin = claim(header.pop(TICKET, -1)), Origin(**header)
    geometry = of_model.at(origin.rate_hz or 0)
    if len(packet.items) != geometry.rows * geometry.fft:
        raise DronewatchError(
            "The framer's frames are not the size of the separator's model. Give every block the"
            " same model."
        )
    return Frame(origin, packet.items.reshape(geometry.rows, geometry.fft), samples)
