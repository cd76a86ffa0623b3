from gnuradio import gr
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._discovery import discovery
from gnuradio.dronewatch._encoder import encoder
from gnuradio.dronewatch._framer import framer
from gnuradio.dronewatch._gate import gate
from gnuradio.dronewatch._separator import separator
from gnuradio.dronewatch._tracker import tracker

from dronewatch.defaults import MIN_CLUSTER


class monitor(gr.hier_block2):
    """I/Q in; `detections` and `events` out. Given a site, it also discovers and learns."""

    def __init__(
        self,
        samp_rate: float = 20e6,
        center_freq: float = 0.0,
        model: str = "",
        site: str = "",
        min_size: int = MIN_CLUSTER,
    ) -> None:
        samples, nothing = gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0)
        super().__init__("dronewatch_monitor", samples, nothing)
        self.encoder = encoder(model, site)
        self.framer = framer(samp_rate, center_freq, site or model)
        self.separator = separator(site or model)
        self.gate = gate()
        self.tracker = tracker()
        self.parts: list[Block] = [
            self.framer,
            self.separator,
            self.encoder,
            self.gate,
            self.tracker,
        ]

        self.connect(self, self.framer, self.separator, self.encoder, self.gate)
        self.msg_connect(self.gate, "detections", self.tracker, "detections")
        for block, port in (self.gate, "detections"), (self.tracker, "events"):
            self.message_port_register_hier_out(port)
            self.msg_connect(block, port, self, port)
        self.discovery = discovery(site, model, min_size) if site else None
        if self.discovery:
            self.msg_connect(self.gate, "unknown", self.discovery, "unknown")
            self.parts.append(self.discovery)

    @property
    def error(self) -> Exception | None:
        """What made a part fail, if one has."""
        return next((part.error for part in self.parts if part.error), None)

    def set_center_freq(self, center_freq: float) -> None:
        self.framer.set_center_freq(center_freq)
