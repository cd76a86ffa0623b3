"""Writes simulated air as an annotated SigMF recording."""

import hashlib
import math
import tempfile
from collections.abc import Callable
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Annotation, Capture
from dronewatch.recordings.sigmf_writer import Fields, annotation_fields, write_metadata
from dronewatch.simulator.air import Air
from dronewatch.simulator.emitter import Burst

CHUNK = 2**20


def write_sigmf(
    air: Air,
    path: str | Path,
    duration: float,
    *,
    overwrite: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Path:
    """Record the next `duration` seconds, and return the path of the `.sigmf-meta` file.

    `path` may have a SigMF suffix or none. `progress` is told the seconds written so far.
    """
    if not 1 <= duration * air.rate < math.inf:
        raise DronewatchError(
            f"The duration must be finite and hold at least one sample, not {duration:g} s."
        )
    data, meta = _pair(Path(path), overwrite)
    with tempfile.TemporaryDirectory(prefix=".simulate-", dir=data.parent) as folder:
        draft_data, draft_meta = Path(folder, data.name), Path(folder, meta.name)
        _record(air, round(duration * air.rate), draft_data, draft_meta, progress)
        draft_data.replace(data)
        try:
            draft_meta.replace(meta)
        except BaseException:
            data.unlink()
            raise
    return meta


def _pair(path: Path, overwrite: bool) -> tuple[Path, Path]:
    if path.is_dir():
        raise DronewatchError(f"{path} is a folder. Name the recording, as in {path / 'air'}.")
    if not path.parent.is_dir():
        raise DronewatchError(f"There is no folder {path.parent}. Create it first.")
    stem = path.stem if path.suffix in (".sigmf", ".sigmf-data", ".sigmf-meta") else path.name
    pair = path.with_name(f"{stem}.sigmf-data"), path.with_name(f"{stem}.sigmf-meta")
    for file in pair:
        if file.exists() and not overwrite:
            raise DronewatchError(f"{file} exists. Choose another name, or overwrite with --force.")
    return pair


def _record(
    air: Air, count: int, path: Path, meta: Path, progress: Callable[[float], None] | None
) -> None:
    start, stop = air.position, air.position + count
    checksum = hashlib.sha512()
    annotations: list[Fields] = []
    with path.open("wb") as file:
        while (position := air.position) < stop:
            samples, bursts = air.read(min(CHUNK, stop - position))
            raw = samples.astype("<c8", copy=False).data
            file.write(raw)
            checksum.update(raw)
            annotations += (
                _annotation(burst, start, stop)
                for burst in bursts
                if max(burst.sample_start, start) >= position  # else an earlier chunk had it
            )
            if progress:
                progress((air.position - start) / air.rate)
    links = ", ".join(one.name for one in air.transmitters) or "noise only"
    write_metadata(
        meta,
        "cf32_le",
        air.rate,
        [Capture(0, count, air.freq, None)],
        annotations,
        sha512=checksum.hexdigest(),
        recorder="dronewatch simulate",
        description=f"Simulated air, seed {air.seed}: {links}",
    )


def _annotation(burst: Burst, start: int, stop: int) -> Fields:
    first, band = max(burst.sample_start, start), (burst.freq_low_hz, burst.freq_high_hz)
    note = Annotation(first - start, min(burst.sample_stop, stop) - first, burst.family, *band)
    return annotation_fields(note, f"{burst.link}, {burst.kind}, SNR {burst.snr_db:.1f} dB")
