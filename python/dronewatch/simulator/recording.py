"""Writes simulated air as an annotated SigMF recording."""

import hashlib
import json
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dronewatch.errors import DronewatchError
from dronewatch.simulator.air import Air
from dronewatch.simulator.emitter import Burst

CHUNK = 2**20
SIGMF_VERSION = "1.2.0"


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
        metadata = _record(air, round(duration * air.rate), draft_data, progress)
        with draft_meta.open("w", encoding="utf-8") as file:
            json.dump(metadata, file, indent=1)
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
    air: Air, count: int, path: Path, progress: Callable[[float], None] | None
) -> dict[str, Any]:
    """Write the samples, and return their metadata."""
    start, stop = air.position, air.position + count
    checksum = hashlib.sha512()
    annotations: list[dict[str, Any]] = []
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
    links = ", ".join(Path(one.link).stem for one in air.transmitters) or "noise only"
    return {
        "global": {
            "core:datatype": "cf32_le",
            "core:version": SIGMF_VERSION,
            "core:sample_rate": air.rate,
            "core:sha512": checksum.hexdigest(),
            "core:recorder": "dronewatch simulate",
            "core:description": f"Simulated air, seed {air.seed}: {links}",
        },
        "captures": [{"core:sample_start": 0, "core:frequency": air.freq}],
        "annotations": annotations,
    }


def _annotation(burst: Burst, start: int, stop: int) -> dict[str, Any]:
    first = max(burst.sample_start, start)
    return {
        "core:sample_start": first - start,
        "core:sample_count": min(burst.sample_stop, stop) - first,
        "core:freq_lower_edge": burst.freq_low_hz,
        "core:freq_upper_edge": burst.freq_high_hz,
        "core:label": burst.family,
        "core:comment": f"{burst.link}, {burst.kind}, SNR {burst.snr_db:.1f} dB",
    }
