import functools
from dataclasses import fields

import numpy as np
import pmt
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._messages import record_to_pmt, unknown_to_pdu
from gnuradio.dronewatch._models import shared_model
from gnuradio.dronewatch._packets import PacketReader, unpack

from dronewatch.frames.frame import Origin
from dronewatch.records import judge
from dronewatch.separation.separator import Emitters

DETECTIONS, UNKNOWN = pmt.intern("detections"), pmt.intern("unknown")


class gate(Block):
    """Embeddings in; a frame record on `detections`, and a PDU for each unknown on `unknown`.

    It judges each frame with the model that the encoder names in it, so the two cannot disagree.
    """

    def __init__(self) -> None:
        super().__init__([np.uint8])
        self.message_port_register_out(DETECTIONS)
        self.message_port_register_out(UNKNOWN)
        self._reader = PacketReader("encoder")
        self._load = functools.lru_cache(maxsize=1)(shared_model)

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1]

    def step(self, *ports: np.ndarray) -> int:
        if packet := self._reader.read(self, ports[0]):
            *emitters, embeddings = unpack(packet.items, len(Emitters._fields) + 1, "encoder")
            header = pmt.to_python(packet.header)
            origin = Origin(**{field.name: header[field.name] for field in fields(Origin)})
            model = self._load(header["model"])
            record, unknowns = judge(origin, Emitters(*emitters), embeddings, model)
            self.message_port_pub(DETECTIONS, record_to_pmt(record))
            for unknown in unknowns:
                self.message_port_pub(UNKNOWN, unknown_to_pdu(unknown))
        return 0
