import numpy as np
import pmt
from gnuradio.dronewatch._models import shared_model
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack

from dronewatch.errors import DronewatchError
from dronewatch.site import model_folder


class separator(PacketWriter):
    """Frames in; each frame's emitters out, as views with their burst boxes."""

    def __init__(self, model: str = "") -> None:
        super().__init__(np.float32, np.uint8)
        self._model = shared_model(model_folder(model))
        self._reader = PacketReader("framer")

    def take(self, items: np.ndarray) -> Packet | None:
        if (frame := self._reader.read(self, items)) is None:
            return None
        geometry = self._model.geometry
        columns = pmt.to_python(pmt.dict_ref(frame.header, pmt.intern("columns"), pmt.PMT_NIL))
        if (columns, len(frame.items)) != (geometry.fft, geometry.rows * geometry.fft):
            raise DronewatchError(
                "The framer's frames are not the size of the separator's model. Give every block"
                " the same model."
            )
        emitters = self._model.separate(frame.items.reshape(geometry.rows, geometry.fft))
        return Packet(frame.header, pack(emitters))
