from collections.abc import Callable

from gnuradio import gr
from gnuradio.dronewatch._analyser import Analyser, TicketTracker
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._discovery import discovery
from gnuradio.dronewatch._framer import framer, item_type
from gnuradio.dronewatch._reporter import LastWord
from gnuradio.dronewatch._sharing import Sharing

from dronewatch.core.defaults import (
    CPU,
    MIN_CLUSTER,
    SETTLE_TIME,
    SNAPSHOT_MB,
    TUNE_SECONDS,
)
from dronewatch.detector import Detector
from dronewatch.errors import DronewatchError
from dronewatch.events.tracker import GONE_AFTER
from dronewatch.fleet.member import Member
from dronewatch.outputs.mqtt_login import Login
from dronewatch.outputs.snapshots import Snapshots
from dronewatch.recognition.pipeline import Analysis


class monitor(gr.hier_block2):
    """Names the drone links in a stream of samples. Given a site, it also learns new ones.

    Input: I/Q samples, or power vectors.
    Output: `detections`, `events`, `status`, `pictures` and `unknown`.

    Args:
        samp_rate, center_freq, live, input_type, fft_size, settle_time: as for `framer`.
        model, site, provider: as for `encoder`. With no site, nothing is learned or kept.
        name, ignore, min_snr, history_days, history_mb: as for `tracker`.
        snapshots, snapshot_mb: a folder for the I/Q of each event's first frame, and its cap.
        min_size, tune_seconds: as for `discovery`.
        share: the URL of a hub's broker. The hub then learns, and the site takes its models.
        password_file, ca_file, cert_file: for that broker, as for `mqtt_sink`.
        on_analysis: is called with each frame's analysis, in the thread that made it.
    """

    def __init__(
        self,
        samp_rate: float = 20e6,
        center_freq: float = 0.0,
        model: str = "",
        site: str = "",
        *,
        live: bool = False,
        input_type: str = "fc32",
        fft_size: int = 256,
        settle_time: float = SETTLE_TIME,
        ignore: str = "",
        min_snr: float = 0.0,
        snapshots: str = "",
        snapshot_mb: float = SNAPSHOT_MB,
        min_size: int = MIN_CLUSTER,
        tune_seconds: float = TUNE_SECONDS,
        provider: str = CPU,
        name: str = "",
        history_days: float | None = None,
        history_mb: float | None = None,
        share: str | Member = "",
        password_file: str = "",
        ca_file: str = "",
        cert_file: str = "",
        on_analysis: Callable[[Analysis], None] | None = None,
    ) -> None:
        items = gr.io_signature(1, 1, item_type(input_type, fft_size).itemsize)
        super().__init__("dronewatch_monitor", items, gr.io_signature(0, 0, 0))
        if snapshots and input_type == "power":
            raise DronewatchError("Power vectors hold no I/Q to keep. Leave the snapshots out.")
        store = Snapshots(snapshots, snapshot_mb) if snapshots else None
        if share and isinstance(share, str):
            share = Member(site, model, name, Login(share, password_file, ca_file, cert_file))
        caps = {"history_days": history_days, "history_mb": history_mb}
        self.tracker = TicketTracker(
            GONE_AFTER, ignore, min_snr, name, site, **caps, snapshot_store=store
        )
        detector = Detector(model, site=site, provider=provider)
        self.analyser = self.tracker.analyser = Analyser(detector, on_analysis)
        stream = live, input_type, fft_size, settle_time
        self.framer = framer(
            samp_rate, center_freq, site or model, *stream, snapshot_store=store, name=name
        )
        status = LastWord()
        self.parts: list[Block] = [self.framer, self.analyser, self.tracker, status]
        self.connect(self, self.framer, self.analyser)
        self.msg_connect(self.analyser, "tickets", self.tracker, "detections")
        self.msg_connect(self.framer, "status", status, "in")
        self.msg_connect(self.framer, "status", self.tracker, "status")
        senders = {
            "detections": self.analyser,
            "events": self.tracker,
            "status": status,
            "pictures": self.framer,
            "unknown": self.analyser,
        }
        for port, block in senders.items():
            self.message_port_register_hier_out(port)
            self.msg_connect(block, port, self, port)

        sharing = Sharing(share) if isinstance(share, Member) else None
        self.discovery = (
            discovery(site, "", min_size, tune_seconds) if site and not sharing else None
        )
        if pooling := sharing or self.discovery:
            self.msg_connect(self.analyser, "unknown", pooling, "unknown")
            self.parts.append(pooling)
        if sharing:
            self.msg_connect(self.tracker, "events", sharing, "events")

    @property
    def error(self) -> Exception | None:
        """What made a part fail, if one has."""
        return next((part.error for part in self.parts if part.error), None)

    def set_center_freq(self, center_freq: float) -> None:
        self.framer.set_center_freq(center_freq)

    def set_samp_rate(self, samp_rate: float) -> None:
        self.framer.set_samp_rate(samp_rate)
