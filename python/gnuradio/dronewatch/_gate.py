import functools
import time

import numpy as np
import pmt
from gnuradio.dronewatch._base import PAUSE, Block
from gnuradio.dronewatch._messages import from_pmt, record_to_pmt, unknown_to_pdu
from gnuradio.dronewatch._packets import Packet, PacketReader, unpack

from dronewatch.core.records import Origin
from dronewatch.recognition.pipeline import Analysis, decide
from dronewatch.recognition.sharing import shared_model
from dronewatch.separation.base import Emitters

DETECTIONS, UNKNOWN = pmt.intern("detections"), pmt.intern("unknown")


class AnalysisSender(Block):
    """Packets in; a frame record on `detections`, and a PDU for each unknown on `unknown`."""

    def __init__(self, in_type: type, sender: str) -> None:
        super().__init__([in_type])
        self.message_port_register_out(DETECTIONS)
        self.message_port_register_out(UNKNOWN)
        self._reader = PacketReader(self, sender, self.handle)
        self._live = False

    def handle(self, packet: Packet) -> None:
        raise NotImplementedError

    def must_wait(self) -> bool:
        """Waiting holds a file back. A radio would lose frames, which matter more than the pool."""
        return self.is_congested(DETECTIONS) or (not self._live and self.is_congested(UNKNOWN))

    def step(self, *ports: np.ndarray) -> int:
        if self.must_wait():
            time.sleep(PAUSE)
        else:
            self._reader.read(ports[0])
        return 0

    def send(self, analysis: Analysis) -> None:
        self._live = analysis.record.live
        if self.is_heard(DETECTIONS):
            self.message_port_pub(DETECTIONS, record_to_pmt(analysis.record.to_dict()))
        if self.is_heard(UNKNOWN) and not (self._live and self.is_congested(UNKNOWN)):
            for unknown in analysis.unknowns:
                self.message_port_pub(UNKNOWN, unknown_to_pdu(unknown))


class gate(AnalysisSender):
    """Names or rejects each emitter, with the model that embedded it.

    Input: the encoder's stream.
    Output: a frame record on `detections`, and a PDU for each unknown emitter on `unknown`.
    """

    def __init__(self) -> None:
        super().__init__(np.uint8, "encoder")
        self._load = functools.lru_cache(maxsize=1)(shared_model)

    def handle(self, packet: Packet) -> None:
        *arrays, embeddings = unpack(packet.items, len(Emitters._fields) + 1, "encoder")
        header = from_pmt(packet.header)
        model = self._load(header.pop("model"))
        self.send(decide(Origin(**header), Emitters(*arrays), embeddings, model))
