import numpy as np
import pmt
from gnuradio.dronewatch._models import shared_model
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack

from dronewatch.defaults import CPU
from dronewatch.errors import DronewatchError
from dronewatch.site import model_folder

RATE = pmt.intern("rate_hz")


class separator(PacketWriter):
    """Frames in; each frame's emitters out, as views with their burst boxes."""

    def __init__(self, model: str = "", provider: str = CPU) -> None:
        super().__init__(np.float32, np.uint8)
        self._model = shared_model(model_folder(model), provider)
        self._reader = PacketReader("framer")

    def take(self, items: np.ndarray) -> Packet | None:
        if (frame := self._reader.read(self, items)) is None:
            return None
        geometry = self._model.geometry.at(pmt.to_double(pmt.dict_ref(frame.header, RATE, RATE)))
        if len(frame.items) != geometry.rows * geometry.fft:
            raise DronewatchError(
                "The framer's frames are not the size of the separator's model. Give every block"
                " the same model."
            )
        emitters = self._model.separate(frame.items.reshape(geometry.rows, geometry.fft))
        return Packet(frame.header, pack(emitters))
