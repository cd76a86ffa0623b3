import time
from collections import deque
from dataclasses import replace

import numpy as np
import pmt
from gnuradio.dronewatch._base import PAUSE
from gnuradio.dronewatch._handover import TICKET, Handover
from gnuradio.dronewatch._messages import picture_to_pdu, to_pmt
from gnuradio.dronewatch._packets import Packet, PacketWriter
from gnuradio.dronewatch._reporter import Reporter
from gnuradio.dronewatch._tags import TagFollower, read_tags
from gnuradio.dronewatch._upstream import Upstream

from dronewatch.core.defaults import SETTLE_TIME
from dronewatch.core.names import sensor_name
from dronewatch.core.records import Json
from dronewatch.errors import DronewatchError
from dronewatch.frames.condition import Condition
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.outputs.snapshots import Snapshots
from dronewatch.recognition.storage import read_manifest
from dronewatch.site.folder import model_folder, site_named

PICTURES = pmt.intern("pictures")
QUEUED_FRAMES = 8


def item_type(input_type: str, fft_size: int) -> np.dtype:
    types = {"fc32": np.complex64, "sc16": (np.int16, 2), "power": (np.float32, (fft_size,))}
    if input_type not in types:
        raise DronewatchError(f"The input type must be fc32, sc16 or power, not {input_type!r}.")
    return np.dtype(types[input_type])  # type: ignore[call-overload,unused-ignore]


class framer(PacketWriter):
    """Cuts a stream into spectrogram frames.

    Input: I/Q samples, or power vectors.
    Output: frames in dB above their noise, for the separator; `status` and `pictures`.

    Args:
        samp_rate, center_freq: in Hz, until the source's tags say otherwise.
        model: a model's or a site's folder, which sets the frame's size. Empty is the starter.
        live: drop whole frames while the chain is behind. Otherwise the source waits.
        input_type, fft_size: fc32, sc16, or power vectors of that size.
        settle_time: the seconds that are dropped after a retune.
        snapshot_store: gets each frame's samples. Give the tracker the same one.
        name: the sensor's, in its status. Empty is the computer's.
    """

    def __init__(
        self,
        samp_rate: float = 20e6,
        center_freq: float = 0.0,
        model: str = "",
        live: bool = False,
        input_type: str = "fc32",
        fft_size: int = 256,
        settle_time: float = SETTLE_TIME,
        *,
        snapshot_store: Snapshots | None = None,
        name: str = "",
    ) -> None:
        self._sensor = sensor_name(name)
        run = Run(None, 0, 0.0, float(samp_rate), center_freq or None)
        self._site = site_named(model)
        self._framer = Framer(read_manifest(model_folder(self._site or model)).geometry, run, live)
        geometry = self._framer.geometry
        room = QUEUED_FRAMES * geometry.rows * geometry.fft
        super().__init__(item_type(input_type, fft_size), np.float32, room, waits=not live)
        self.message_port_register_out(PICTURES)
        self._samples_per_item = fft_size if input_type == "power" else 1
        self._warm_up(item_type(input_type, fft_size))
        # Beside those in the buffer, one waits to go in, one is being read, and one is to spare.
        self._handover = Handover(QUEUED_FRAMES + 3, geometry.samples)
        self.reporter, self._condition = Reporter(self, live, self._describe), Condition()
        self.meter = self.reporter.meter
        self._snapshots = snapshot_store
        self._tags = TagFollower(run, settle_time, self._samples_per_item, live)
        self._resume_at = 0  # samples before this one are left out
        self._changes: deque[Json] = deque()  # from the setters, for the block's own thread

    def set_center_freq(self, center_freq: float) -> None:
        """For a source that sends no `rx_freq` tag."""
        self._changes.append({"freq_hz": center_freq or None})

    def set_samp_rate(self, samp_rate: float) -> None:
        """For a source that sends no `rx_rate` tag."""
        self._changes.append({"rate_hz": float(samp_rate)})

    def name_source(self, source: str) -> None:
        """Say what records should call a source that does not name itself, before the start."""
        self._tags.run = replace(self._tags.run, source=source)
        self._begin(self._tags.run)

    def on_start(self) -> None:
        self._tags.upstream = Upstream(self)
        # Samples are lost at `lock()`, and no frame may span a gap.
        self._resume_at = max(self._resume_at, self._tags.position)
        self._framer.resume_at(self._resume_at)
        if self._snapshots:
            self._snapshots.forget()
        self.reporter.start()

    def on_stop(self) -> None:
        self.reporter.stop()

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        """It is asked only when it could work. If no call follows, there are no samples."""
        self.reporter.waiting_since = self.reporter.waiting_since or time.monotonic()
        return super().forecast(noutput_items, ninputs)

    def step(self, *ports: np.ndarray) -> int:
        self.reporter.waiting_since = None
        return super().step(*ports)

    def take(self, items: np.ndarray) -> None:
        held_up = self._snapshots is not None and self._snapshots.is_full
        if held_up and not self._framer.live:
            time.sleep(PAUSE)
            return
        count = self._follow_tags(len(items))
        position, length = self._tags.position, self._framer.geometry.samples
        at_start = count and position >= self._resume_at and not self._framer.filled
        if at_start and (self.is_behind or held_up):
            self.reporter.add_drop(length / self._tags.run.rate_hz)
            self._resume_at = position + length
            self._framer.resume_at(self._resume_at)
        skipped = self._resume_at - position
        wanted = skipped if skipped > 0 else length - self._framer.filled
        items = items[: min(count, -(-wanted // self._samples_per_item))]
        if skipped <= 0:
            if self._snapshots:
                self._snapshots.gather(items, position, self._framer.filled, length)
            for frame in self._framer.feed(items):
                self._send(self._condition.mark(frame))
        taken = len(items) * self._samples_per_item
        self._tags.position += taken
        self.reporter.add_samples(items, taken, self._tags.run.rate_hz)
        self.consume(0, len(items))

    def _warm_up(self, item: np.dtype) -> None:
        """Compile for this kind of input now, and not while a radio waits."""
        small = self._framer.geometry.model_copy(update={"average": 1})
        items = np.empty(small.samples // self._samples_per_item, item)
        items[:] = np.random.default_rng(0).integers(1, 1000, items.shape)
        if items.dtype.kind == "c":
            items.imag = items.real[::-1]
        for frame in Framer(small, Run(None, 0, 0.0, self._framer.run.rate_hz, None)).feed(items):
            Condition().mark(frame)

    def _follow_tags(self, count: int) -> int:
        tags, count = read_tags(self, count)
        if self._framer.live and not self.meter.samples:
            # A source that sends no tags still gets UTC.
            self._tags.run = replace(self._tags.run, time=time.time())
            self._begin(self._tags.run)
        while self._changes:
            asked = replace(self._tags.run, **self._changes.popleft())
            self._begin(self._tags.change(asked.freq_hz, asked.rate_hz))
        if tags:
            self._begin(self._tags.follow(tags))
        if not self._framer.filled and self._tags.position >= self._resume_at:
            self._begin(self._tags.follow_upstream())
            if self._framer.live:
                self._begin(self._tags.keep_time())
        return count

    def _begin(self, run: Run | None) -> None:
        if run:
            self._framer.begin(run)
            self._resume_at = run.sample_start

    def _send(self, frame: Frame) -> None:
        self.reporter.add_frame(frame.origin)
        if self.is_heard(PICTURES) and not self.is_congested(PICTURES):
            self.message_port_pub(PICTURES, picture_to_pdu(frame))
        header = frame.origin.to_dict()
        if frame.samples is not None:
            header[TICKET] = self._handover.offer(frame.samples)
        self.send(Packet(to_pmt(header), frame.levels.ravel()))

    def _describe(self) -> Json:
        return {
            "sensor": self._sensor,
            "source": self._tags.run.source,
            "overflows": self._tags.overflows,
            "model_version": self._site.version if self._site else None,
            "freq_hz": self._tags.run.freq_hz,
        }
