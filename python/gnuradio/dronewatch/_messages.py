"""Frame records and unknown emitters as PMT messages."""

import struct
from typing import Any

import numpy as np
import pmt

from dronewatch.records import Record, Unknown
from dronewatch.separation.views import VIEW_COLUMNS

# How PMT serialises a vector of bytes. Going this way is forty times faster than `to_pmt`.
_U8_VECTOR = struct.Struct(">2sI2s")


def record_to_pmt(record: Record) -> Any:
    """Boxes go as one flat vector, because PMT is slow to build a nest of numbers."""
    flat = [one | {"boxes": np.array(one["boxes"], np.int32)} for one in record["detections"]]
    return pmt.to_pmt(record | {"detections": flat})


def record_from_pmt(message: Any) -> Record:
    """A frame record or an event, as its JSON would have it."""
    record = dict(pmt.to_python(message))
    for detection in record.get("detections", []):
        detection["boxes"] = np.reshape(detection["boxes"], (-1, 4)).tolist()
    return record


def unknown_to_pdu(unknown: Unknown) -> Any:
    head = _U8_VECTOR.pack(b"\x0a\x00", unknown.view.size, b"\x01\x00")
    metadata = pmt.to_pmt(unknown.heard | {"embedding": unknown.embedding, "frame": unknown.frame})
    return pmt.cons(metadata, pmt.deserialize_str(head + unknown.view.tobytes()))


def unknown_from_pdu(pdu: Any, dimensions: int) -> Unknown:
    if not pmt.is_pdu(pdu) or not pmt.is_u8vector(pmt.cdr(pdu)):
        raise ValueError("not a PDU of bytes")
    heard = dict(pmt.to_python(pmt.car(pdu)))
    embedding = np.asarray(heard.pop("embedding"), np.float32).reshape(dimensions)
    if not np.isfinite(embedding).all():
        raise ValueError("not finite")
    view = np.frombuffer(pmt.serialize_str(pmt.cdr(pdu))[_U8_VECTOR.size :], np.uint8)
    return Unknown(embedding, view.reshape(-1, VIEW_COLUMNS), int(heard.pop("frame")), heard)
