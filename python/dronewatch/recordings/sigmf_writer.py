"""Write SigMF metadata."""

import json
from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from dronewatch.core.files import drafted
from dronewatch.core.records import EARLIEST_UTC, FrameRecord
from dronewatch.recordings.recording import Annotation, Capture

Fields = dict[str, Any]

VERSION = "1.2.0"
# By the kind of a radio's items: complex floats, or pairs of int16.
DATATYPES = {"c": "cf32_le", "i": "ci16_le"}


def write_metadata(
    path: Path,
    datatype: str,
    rate: float,
    captures: Iterable[Capture],
    annotations: Iterable[Fields],
    **core: Any,
) -> None:
    """The file appears whole or not at all. `core` are more global fields, without their prefix."""
    metadata = {
        "global": _core(datatype=datatype, version=VERSION, sample_rate=rate, **core),
        "captures": [
            _core(sample_start=one.sample_start, frequency=one.freq, datetime=_utc(one.time))
            for one in captures
        ],
        "annotations": sorted(annotations, key=lambda one: one["core:sample_start"]),
    }
    with drafted(path) as draft, draft.open("w", encoding="utf-8") as file:
        json.dump(metadata, file, indent=1)


def annotation_fields(note: Annotation, comment: str | None = None) -> Fields:
    return _core(
        sample_start=note.sample_start,
        sample_count=note.sample_count,
        freq_lower_edge=note.freq_low_hz,
        freq_upper_edge=note.freq_high_hz,
        label=note.label,
        comment=comment,
    )


def burst_annotations(record: FrameRecord, first_sample: int) -> list[Fields]:
    """One for each burst of a frame record, whose frame starts at `first_sample` of the file."""
    per_row = (record.sample_count or 0) // record.rows
    return [
        annotation_fields(
            Annotation(
                first_sample + start * per_row,
                (stop - start) * per_row,
                detection.label or "unknown",
                record.column_edge_hz(low),
                record.column_edge_hz(high),
            ),
            f"score {detection.score}, SNR {detection.snr_db} dB",
        )
        for detection in record.detections
        for start, stop, low, high in detection.boxes
    ]


def _core(**fields: Any) -> Fields:
    return {f"core:{name}": value for name, value in fields.items() if value is not None}


def _utc(time: float | None) -> str | None:
    if time is None or time < EARLIEST_UTC:
        return None
    return datetime.fromtimestamp(time, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
