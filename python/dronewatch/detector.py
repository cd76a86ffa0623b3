"""Samples or files in, frame records out. The commands and the blocks all go through here."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from dronewatch.core.defaults import CPU
from dronewatch.core.heap import release_freed_memory
from dronewatch.core.inference import provider_named
from dronewatch.core.records import FrameRecord
from dronewatch.core.validation import Hertz, public
from dronewatch.errors import DronewatchError, converting_os_errors
from dronewatch.frames.condition import Condition
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.reading import read_all
from dronewatch.recognition import pipeline
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Analysis
from dronewatch.recognition.sharing import shared_model
from dronewatch.recordings.hints import Hints
from dronewatch.site.folder import ModelSource, Site, model_folder, site_named

Seconds = Annotated[float, Field(allow_inf_nan=False)]


class Detector:
    """Names the drone links in each frame, and calls the rest unknown. For one thread at a time.

    `model` is a model, a site, or the folder of either; None is the starter. `rate` and `freq` are
    in Hz. With `site`, unknowns are pooled there. A site's new versions are taken up as they come.
    """

    @public
    def __init__(
        self,
        model: ModelSource = None,
        rate: Hertz | None = None,
        freq: Hertz | None = None,
        *,
        site: Path | str | Site | None = None,
        provider: str = CPU,
    ) -> None:
        self._hints, self._provider = Hints(rate, freq), provider
        provider_named(provider)  # before a site is started
        self.site = Site.open_or_start(site, model) if site else None
        self.folder: Path | None = None  # of the current model, unless that was given in memory
        chosen = self.site or model
        if isinstance(chosen, Model):
            self._followed = None
            self._model = replace(chosen, networks=replace(chosen.networks, provider=provider))
        else:
            self._followed = site_named(chosen)
            self._load(model_folder(self._followed or chosen))
        self._framer: Framer | None = None
        self._condition = Condition()
        self._position = 0  # of the next sample
        if rate:
            self._model.geometry.at(rate)

    @property
    def model(self) -> Model:
        """The one that the next frame is analysed with."""
        if self._followed and (folder := self._followed.current) != self.folder:
            self._load(folder)
        return self._model

    def feed(self, samples: np.ndarray) -> list[FrameRecord]:
        """The records of the frames that these finish. How a stream is cut changes no record.

        Samples are complex, of shape (n,), or int16 pairs of I and Q, of shape (n, 2).
        """
        _check_samples(samples)
        framer = self._framer or self._stream()
        self._position += len(samples)
        if framer.gather(samples):
            return []
        return [self._record(self._condition.mark(one)) for one in framer.feed(samples)]

    @public
    def restart(self, freq: Hertz | None = None, time: Seconds | None = None) -> None:
        """After a gap or a retune: drop the unfinished frame, and say what the next sample is.

        `time` is in seconds, such as POSIX UTC. What is not given goes on as it was.
        """
        run = self._stream().run
        time = run.time_at(self._position) if time is None else time
        freq = run.freq_hz if freq is None else Hints(freq=freq).freq
        self._stream().begin(replace(run, sample_start=self._position, time=time, freq_hz=freq))

    @public
    def read(
        self, source: Path | str, format: str | None = None, channel: int | None = None
    ) -> Iterator[FrameRecord]:
        """Of a recording, a .npy spectrogram or a folder, which is checked now and read lazily."""
        if source == "":
            raise DronewatchError("The source has no name. Name a file or a folder.")
        hints = replace(self._hints, format=format, channel=channel)
        return self._records(read_all([str(source)], self._model.geometry, hints))

    def analyse(self, frame: Frame) -> Analysis:
        """For the blocks and commands, which make their own frames and pool for themselves."""
        return pipeline.analyse(frame, self.model)

    def _records(self, files: list[Iterator[Frame]]) -> Iterator[FrameRecord]:
        with converting_os_errors():
            yield from map(self._record, itertools.chain.from_iterable(files))

    @converting_os_errors()
    def _record(self, frame: Frame) -> FrameRecord:
        record, unknowns, *_ = self.analyse(frame)
        if self.site:
            self.site.add(unknowns)
        return record

    def _stream(self) -> Framer:
        if self._framer is None:
            if (rate := self._hints.rate) is None:
                raise DronewatchError(
                    "Samples need their rate. Give it, as in Detector(rate=20e6)."
                )
            self._framer = Framer(self._model.geometry, Run(None, 0, 0.0, rate, self._hints.freq))
        return self._framer

    def _load(self, folder: Path) -> None:
        self._model, self.folder = shared_model(folder, self._provider), folder.absolute()
        release_freed_memory()  # the last version, and what loading took


def _check_samples(samples: np.ndarray) -> None:
    if not isinstance(samples, np.ndarray):
        raise DronewatchError(f"Samples must be a NumPy array, not {type(samples).__name__}.")
    is_complex = samples.dtype.kind == "c" and samples.ndim == 1
    if not (is_complex or (samples.dtype == np.int16 and samples.shape[1:] == (2,))):
        raise DronewatchError(
            f"The samples are {samples.dtype} of shape {samples.shape}. Give one channel: complex"
            " numbers of shape (n,), or int16 pairs of I and Q of shape (n, 2). For float32 I and"
            " Q in turn, use samples.ravel().view(numpy.complex64)."
        )
