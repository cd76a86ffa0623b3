import numpy as np
import pmt
from gnuradio.dronewatch._models import shared_model
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack

from dronewatch.core.defaults import CPU
from dronewatch.errors import DronewatchError
from dronewatch.frames.noise import Levels
from dronewatch.recognition.model import Model
from dronewatch.site import model_folder

RATE = pmt.intern("rate_hz")


class separator(PacketWriter):
    """Frames in; each frame's emitters out, as views with their burst boxes."""

    def __init__(self, model: str = "", provider: str = CPU) -> None:
        super().__init__(np.float32, np.uint8)
        self._model = shared_model(model_folder(model), provider)
        self._reader = PacketReader(self, "framer", self._separate)

    def take(self, items: np.ndarray) -> None:
        self._reader.read(items)

    def _separate(self, frame: Packet) -> None:
        self.send(Packet(frame.header, pack(self._model.separate(levels_in(frame, self._model)))))


def levels_in(frame: Packet, model: Model) -> Levels:
    geometry = model.geometry.at(pmt.to_double(pmt.dict_ref(frame.header, RATE, RATE)))
    if len(frame.items) != geometry.rows * geometry.fft:
        raise DronewatchError(
            "The framer's frames are not the size of the separator's model. Give every block the"
            " same model."
        )
    return frame.items.reshape(geometry.rows, geometry.fft)
