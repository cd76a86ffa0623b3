"""Save a radio's samples as SigMF, with a capture for each run between overflows."""

import time
from pathlib import Path

import numpy as np
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._framer import item_type
from gnuradio.dronewatch._tags import TagFollower, read_tags

from dronewatch.events.health import Health
from dronewatch.events.status import Meter
from dronewatch.frames.framer import Run
from dronewatch.recordings import Annotation, Capture
from dronewatch.recordings.sigmf_writer import DATATYPES, annotation_fields, write_metadata


class Recorder(Block):
    def __init__(self, meta: Path, label: str, run: Run, input_type: str) -> None:
        super().__init__([item := item_type(input_type, 1)])
        self._meta, self._label, self._datatype = meta, label, DATATYPES[item.base.kind]
        self._tags = TagFollower(run, 0, 1, live=True)
        self._captures = {0: Capture(0, None, run.freq_hz, run.time)}
        self._file = meta.with_suffix(".sigmf-data").open("xb")
        self.meter, self._health = Meter(), Health()
        # From the start, so that a kill leaves a recording that opens.
        self._describe()

    @property
    def overflows(self) -> int:
        return self._tags.overflows

    def step(self, *ports: np.ndarray) -> int:
        tags, count = read_tags(self, len(ports[0]))
        tagged = self._tags.follow(tags) if tags else None
        if run := self._tags.keep_time() or tagged:
            start = self.meter.samples
            self._captures[start] = Capture(start, None, run.freq_hz, run.time)
            if start == 0 or time.monotonic() - self._described_at > 1:
                self._describe()
        self._file.write(ports[0][:count].data)
        self._tags.position += count
        self.meter.count(ports[0][:count], count)
        self._health.pace.add(count / self._tags.run.rate_hz, time.monotonic())
        self._health.update()
        self.consume(0, count)
        return 0

    def close(self) -> None:
        self._file.close()
        self._describe()
        if not self.meter.samples:
            self._meta.unlink()
            self._meta.with_suffix(".sigmf-data").unlink()

    def _describe(self) -> None:
        self._described_at = time.monotonic()
        run, whole = self._tags.run, Annotation(0, self.meter.samples, self._label)
        write_metadata(
            self._meta,
            self._datatype,
            run.rate_hz,
            self._captures.values(),
            [annotation_fields(whole)] if self.meter.samples else [],
            recorder="dronewatch record",
            hw=run.source,
        )
