from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.core.records import FrameRecord
from dronewatch.errors import DronewatchError
from dronewatch.outputs.annotations import Annotations
from dronewatch.recordings import Hints, Recording, open_recording


class sigmf_sink(MessageBlock):
    """Writes the bursts of recordings as SigMF annotations, in a folder or one .sigmf-meta."""

    def __init__(
        self,
        out: str,
        recordings: str | Sequence[str | Recording],
        samp_rate: float = 0.0,
        center_freq: float = 0.0,
        format: str = "",
    ) -> None:
        super().__init__("in", "`detections`")
        listed = [recordings] if isinstance(recordings, str) else recordings
        if not (out and listed and all(listed)):
            raise DronewatchError("The SigMF sink lacks a name. Give its output and its recording.")
        hints = Hints(samp_rate or None, center_freq or None, format or None)
        opened = [open_recording(one, hints) if isinstance(one, str) else one for one in listed]
        self._annotations = Annotations(opened, Path(out))

    def receive(self, message: Any) -> None:
        with self.reading(message):
            self._annotations.add(FrameRecord.from_dict(record_from_pmt(message)))
