"""Frame records as SigMF recordings whose annotations are the bursts."""

import json
import os
from collections.abc import Sequence
from io import FileIO
from pathlib import Path

from dronewatch.core.records import FrameRecord, as_text
from dronewatch.errors import DronewatchError
from dronewatch.outputs.appending import append_whole
from dronewatch.outputs.viewable import ViewableSamples
from dronewatch.recordings import Recording
from dronewatch.recordings.sigmf_reader import DATA, META
from dronewatch.recordings.sigmf_writer import burst_annotations, write_metadata

NOTHING_TO_ANNOTATE = (
    "A radio or a pipe leaves no samples to annotate. Record first and watch the recording, or"
    " keep snapshots, which are annotated."
)
ENDING = b"\n]}\n"


class Annotations:
    """`out` is a folder, or for one recording the name of a metadata file. All are new files."""

    def __init__(self, recordings: Sequence[Recording], out: Path) -> None:
        if any(one.captures[0].sample_count is None for one in recordings):
            raise DronewatchError(NOTHING_TO_ANNOTATE)
        by_source = {as_text(one.source): one for one in recordings}
        paths = _metadata_paths(list(by_source), out)
        for path in (one.with_suffix(suffix) for one in paths for suffix in (META, DATA)):
            if os.path.lexists(path):
                raise DronewatchError(
                    f"{path} exists, and annotations replace nothing. Name another place for them."
                )
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        self._out = out
        self._files = {
            source: AnnotatedFile(recording, path)
            for (source, recording), path in zip(by_source.items(), paths, strict=True)
        }

    def add(self, record: FrameRecord) -> None:
        if record.live:
            raise DronewatchError(NOTHING_TO_ANNOTATE)
        source = record.source
        if source is None and len(self._files) == 1:  # GNU Radio's File Source gives no name
            (source,) = self._files
        if source not in self._files:
            raise DronewatchError(
                f"Frames come from {source}, which is not a recording to annotate."
                " Name the recordings as their source does."
            )
        try:
            self._files[source].add(record)
        except OSError as error:
            raise DronewatchError(
                f"Cannot write the annotations in {self._out}: {error.strerror}. Those so far are"
                " whole. Mend that, or write somewhere else."
            ) from error


class AnnotatedFile:
    """Grows in place, and is valid after every frame, so nothing is held or left for the end."""

    def __init__(self, recording: Recording, path: Path) -> None:
        self._recording, self._path = recording, path
        self._length = sum(one.sample_count or 0 for one in recording.captures)
        self._ends = {
            one.sample_start: one.sample_start + (one.sample_count or 0)
            for one in recording.captures
        }
        self._samples: ViewableSamples | None = None
        self._next_sample = self._ending_at = 0
        self._comma = ""

    def add(self, record: FrameRecord) -> None:
        start = record.sample_start or 0
        end = start + (record.sample_count or 0)
        if start in self._ends:  # a clip is shorter than its frame
            end = min(end, self._ends[start])
        if start < self._next_sample or end > self._length:  # it is being played again
            return
        self._next_sample = end
        self._samples = self._samples or self._begin()
        self._samples.reach(end)
        bursts = sorted(burst_annotations(record, start), key=lambda one: one["core:sample_start"])
        if bursts:
            self._append(self._comma + ",".join(f"\n  {json.dumps(one)}" for one in bursts))
            self._comma = ","

    def _begin(self) -> ViewableSamples:
        recording, data = self._recording, self._path.with_suffix(DATA)
        samples = ViewableSamples(recording, data)
        try:
            write_metadata(
                self._path,
                samples.datatype,
                recording.rate,
                recording.captures,
                [],
                description=f"The bursts that dronewatch found in {as_text(recording.source)}",
            )
        except OSError:
            data.unlink()
            raise
        self._ending_at = self._path.read_bytes().rindex(b"]")  # the annotations come last
        return samples

    def _append(self, text: str) -> None:
        data = text.encode() + ENDING
        with FileIO(self._path, "r+") as file:
            # Blanks take the room first, so a full disk never finds the ending overwritten.
            append_whole(file, b" " * (self._ending_at + len(data) - file.seek(0, os.SEEK_END)))
            file.seek(self._ending_at)
            append_whole(file, data)
        self._ending_at += len(text.encode())


def _metadata_paths(sources: list[str], out: Path) -> list[Path]:
    if out.suffix == META:
        if len(sources) > 1:
            raise DronewatchError(f"{out} can annotate one recording. For several, name a folder.")
        return [out]
    paths: dict[str, Path] = {}
    for source in sources:
        name, number = Path(source).stem, 1
        while name.lower() in paths:
            number += 1
            name = f"{Path(source).stem}-{number}"
        paths[name.lower()] = out / f"{name}{META}"
    return list(paths.values())
