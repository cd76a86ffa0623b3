"""Records and events as lines of text: JSON for programs, a readable form for a terminal."""

import json
from datetime import datetime, timezone

from dronewatch.core.names import short_id
from dronewatch.core.records import EARLIEST_UTC, LISTENING, Json

ERASE = "\x1b[K"  # the rest of a terminal's line


def json_line(record: Json) -> str:
    return json.dumps(record, sort_keys=True, allow_nan=False)


def readable_line(record: Json) -> str:
    if "drops" in record:
        return _status(record)
    if "event" in record:
        number = short_id(record["id"])
        return f"{_when(record['time'])}  {number} {record['event']:8}  {_what(record)}"
    heard = "; ".join(map(_what, record["detections"])) or "nothing"
    when = "" if record["time"] is None else f" {_when(record['time'])}"
    return f"{record['source']}{when}  {heard}"


def link_name(label: str | None, friendly: bool) -> str:
    return f"{label} (friendly)" if friendly else label or "unknown"


def _status(status: Json) -> str:
    version = f", model {status['model_version']}" if status["model_version"] else ""
    state = status["state"]
    fault = "" if state == LISTENING else f"{state.replace('_', ' ')}: "
    return (
        f"{fault}{status['rate_hz'] / 1e6:.1f} MS/s, load {status['load']:.0%},"
        f" {status['frames']} frames, {status['drops']} dropped, {status['overflows']} overflows,"
        f" {status['clipping']:.1%} clipped{version}"
    )


def _when(time: float) -> str:
    if time < EARLIEST_UTC:
        return f"{time:9.3f} s"
    return datetime.fromtimestamp(time, timezone.utc).isoformat(" ", "milliseconds")


def _what(heard: Json) -> str:
    label = link_name(heard["label"], heard.get("friendly", False))
    if heard["snr_db"] is None:
        return label
    band = f"{heard['freq_low_hz'] / 1e6:.3f} to {heard['freq_high_hz'] / 1e6:.3f} MHz"
    return f"{label}, {band}, {heard['snr_db']:.0f} dB"
