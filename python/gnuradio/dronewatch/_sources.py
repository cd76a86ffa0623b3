"""Sources that play recordings and simulated air, with the tags that a radio would send."""

import math
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pmt
from gnuradio.dronewatch._base import WORK_DONE, Block
from gnuradio.dronewatch._framer import framer
from gnuradio.dronewatch._upstream import fed_by
from numpy.typing import NDArray

from dronewatch import simulator
from dronewatch.errors import DronewatchError
from dronewatch.frames.framer import Run
from dronewatch.frames.padding import Padded, played
from dronewatch.frames.reading import padded_if_short
from dronewatch.recordings import Hints, Recording, open_recording
from dronewatch.recordings.recording import CHUNK_SAMPLES

# A large buffer before the framer gives it few, large calls, and rides out 0.1 s at 20 MS/s.
SOURCE_BUFFER = 1 << 21
Pieces = Iterator[Run | NDArray[np.complex64]]


class Source(Block):
    def __init__(self, pieces: Pieces, duration: float) -> None:
        super().__init__(out_sig=[np.complex64])
        self.set_min_output_buffer(0, SOURCE_BUFFER)
        self._pieces = pieces
        self._unsent: NDArray[np.complex64] = np.empty(0, np.complex64)
        self._run: Run | None = None
        self._tagged: Run | None = None
        self._position = 0  # of the next sample, in its source
        self._flowing = False
        self._rate = math.inf  # until the first run says
        self._seconds_left = duration or math.inf

    def on_start(self) -> None:
        """A restart loses what was in the buffers, so it says again where it is."""
        if self._tagged and not self._run:
            time = self._tagged.time_at(self._position)
            self._run = replace(self._tagged, sample_start=self._position, time=time)

    def step(self, *ports: np.ndarray) -> int:
        """Fills the output if it can, because every call costs the scheduler as much as a chunk."""
        (output,) = ports
        filled = 0
        while filled < len(output):
            if not len(self._unsent):
                piece = next(self._pieces, None) if self._seconds_left * self._rate >= 0.5 else None
                if piece is None:
                    return filled or WORK_DONE
                if isinstance(piece, Run):
                    self._run, self._rate = piece, piece.rate_hz
                    continue
                self._unsent = piece[: round(min(len(piece), self._seconds_left * self._rate))]
                self._seconds_left -= len(self._unsent) / self._rate
                # A short chunk means that a pipe has run dry, or that a file has ended.
                self._flowing = len(piece) >= CHUNK_SAMPLES
            count = min(len(output) - filled, len(self._unsent))
            if count and self._run:
                self._tag(self._run, self.nitems_written(0) + filled)
                self._tagged, self._position, self._run = self._run, self._run.sample_start, None
            output[filled : filled + count] = self._unsent[:count]
            self._unsent = self._unsent[count:]
            filled += count
            self._position += count
            if not self._flowing:
                break
        return filled

    def _tag(self, run: Run, offset: int) -> None:
        seconds, fraction = divmod(max(run.time, 0), 1)
        tags = {
            "dronewatch_run": pmt.to_pmt(asdict(run)),
            "rx_time": pmt.make_tuple(pmt.from_uint64(int(seconds)), pmt.from_double(fraction)),
            "rx_rate": pmt.from_double(run.rate_hz),
            "rx_freq": pmt.from_double(run.freq_hz or 0),
        }
        for key, value in tags.items():
            self.add_item_tag(0, offset, pmt.intern(key), value)


class recording_source(Source):
    """Plays one recording, or several in turn. Rate, frequency and format supply what they omit."""

    def __init__(
        self,
        recordings: str | Sequence[str | Recording],
        samp_rate: float = 0.0,
        center_freq: float = 0.0,
        format: str = "",
        duration: float = 0.0,
    ) -> None:
        hints = Hints(samp_rate or None, center_freq or None, format or None)
        listed = [recordings] if isinstance(recordings, str) else recordings
        if not all(listed):
            raise DronewatchError("The recording source has no file. Name a recording to play.")
        opened = [open_recording(one, hints) if isinstance(one, str) else one for one in listed]
        # It holds no reference to the block, which could then be freed only by a collection.
        super().__init__(_play(opened, weakref.ref(self)), duration)


class simulator_source(Source):
    """Plays simulated links, such as "frsky_d16_fcc droneid:snr=15". A duration of 0 never ends."""

    def __init__(
        self,
        links: str | Sequence[str] = "ocusync_video_10mhz",
        samp_rate: float = 20e6,
        center_freq: float = 2.44e9,
        duration: float = 0.0,
        clutter: bool = False,
        seed: int = 0,
    ) -> None:
        specs = links.replace(",", " ").split() if isinstance(links, str) else links
        transmitters = [simulator.Transmitter.parse(spec) for spec in specs]
        if clutter:
            transmitters += simulator.clutter(np.random.default_rng(seed), center_freq, samp_rate)
        air = simulator.Air(transmitters, rate=samp_rate, freq=center_freq, seed=seed)
        super().__init__(_simulate(air), duration)


def _play(recordings: list[Recording], source: "weakref.ref[recording_source]") -> Pieces:
    """It starts with the flowgraph, and pads a clip to the frame of the framer that it feeds."""
    framers = [one for one in fed_by(source()) if isinstance(one, framer)]
    for recording in recordings:
        if framers and not isinstance(recording, Padded):
            geometry = framers[0]._framer.geometry
            with suppress(DronewatchError):  # a rate that will not do is the framer's to refuse
                recording = padded_if_short(recording, geometry.at(recording.rate))
        for capture in recording.captures:
            yield Run.of(recording, capture)
            yield from played(recording, capture)


def _simulate(air: simulator.Air) -> Pieces:
    yield Run("simulator", 0, 0.0, air.rate, air.freq)
    while True:
        yield air.read(CHUNK_SAMPLES)[0]
