"""Keep the samples of the frame in which each event appeared."""

import logging
import re
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import numpy as np

from dronewatch.core.records import Event, FrameRecord
from dronewatch.errors import DronewatchError
from dronewatch.recordings import Capture
from dronewatch.recordings.sigmf_writer import DATATYPES, burst_annotations, write_metadata

log = logging.getLogger(__name__)

HELD_FRAMES = 12
METADATA_BYTES = 200_000
OURS = re.compile(r"event-\d{8}T\d{6}Z-\d+-\d+\.sigmf-(data|meta)")


class Snapshots:
    """The framer hands in each frame's samples. The tracker lets go of them, in the same order."""

    def __init__(self, folder: Path | str, cap_mb: float) -> None:
        if not cap_mb > 0:
            raise DronewatchError(f"The snapshots need a cap of more than 0 MB, not {cap_mb:g}.")
        self._folder, self._cap = Path(folder), cap_mb * 1e6
        self._folder.mkdir(parents=True, exist_ok=True)
        self._held: deque[tuple[int, np.ndarray]] = deque()  # after their first sample's place
        self._gathering = np.empty(0)
        self._latest: np.ndarray | None = None
        self._record = FrameRecord(None, 0, 0, detections=[])

    @property
    def is_full(self) -> bool:
        return len(self._held) >= HELD_FRAMES

    def gather(self, items: np.ndarray, position: int, filled: int, length: int) -> None:
        if filled == 0:
            self._gathering = np.empty((length, *items.shape[1:]), items.dtype)
        self._gathering[filled : filled + len(items)] = items
        if filled + len(items) == length:
            self._held.append((position - filled, self._gathering))

    def forget(self) -> None:
        """At a restart, which loses frames on their way: nothing would let go of their samples."""
        self._held.clear()

    def advance(self, record: FrameRecord) -> None:
        is_held = self._held and self._held[0][0] == record.sample_start
        self._latest, self._record = self._held.popleft()[1] if is_held else None, record

    def save(self, event: Event) -> Path | None:
        """Of the latest frame. Returns its metadata's path. A full disk is only logged."""
        if self._latest is None:
            log.warning("No snapshot of event %d: the flowgraph was interrupted.", event.id)
            return None
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        stem = self._folder / f"event-{stamp}-{event.id}-{self._record.sample_start}"
        # Cut short if even one frame is more than the cap.
        samples = self._latest[: int(0.9 * self._cap) // self._latest.strides[0]]
        try:
            self._make_room(samples.nbytes + METADATA_BYTES)
            self._write(stem, samples, event)
        except OSError as error:
            with suppress(OSError):
                for part in self._folder.glob(f"*{stem.name}.*"):
                    part.unlink()
            log.warning("No snapshot in %s: %s. Check the disk.", self._folder, error.strerror)
            return None
        return stem.with_suffix(".sigmf-meta").absolute()

    def _write(self, stem: Path, samples: np.ndarray, event: Event) -> None:
        record = self._record
        bursts = [
            one
            for one in burst_annotations(record, 0)
            if one["core:sample_start"] + one["core:sample_count"] <= len(samples)
        ]
        stem.with_suffix(".sigmf-data").write_bytes(samples.data)
        write_metadata(
            stem.with_suffix(".sigmf-meta"),
            DATATYPES[samples.dtype.kind],
            record.rate_hz or 0,
            [Capture(0, len(samples), record.freq_hz, record.time)],
            bursts,
            recorder="dronewatch",
            description=f"Event {event.id}: {event.label or 'unknown'}",
        )

    def _make_room(self, needed: int) -> None:
        """The oldest go. Files that are not named as snapshots are the user's, and stay."""
        ours = (path for path in self._folder.iterdir() if OURS.fullmatch(path.name))
        files = sorted((path.stat().st_mtime_ns, path.stat().st_size, path) for path in ours)
        excess, doomed = needed + sum(size for _, size, _ in files) - self._cap, set()
        for _, size, path in files:
            if excess > 0 or path.stem in doomed:
                doomed.add(path.stem)
                excess -= size
                path.unlink()
