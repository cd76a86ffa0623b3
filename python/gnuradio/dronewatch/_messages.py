"""Records, events, pictures and unknown emitters as PMT messages.

`pmt.to_pmt` and `pmt.to_python` try each type in turn for every value, and take longer than the
gate itself. These go straight to the few types that our messages hold.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
import pmt
from numpy.typing import NDArray

from dronewatch.core.records import EMITTERS, Json
from dronewatch.frames.frame import Frame
from dronewatch.recognition.pipeline import Unknown

# How PMT serialises a vector of bytes. Going this way is forty times faster than `to_pmt`.
_U8_VECTOR = struct.Struct(">2sI2s")
# A picture's byte counts half decibels, from this far under the noise.
PICTURE_STEPS_PER_DB, PICTURE_LOWEST_DB = 2, -20


def to_pmt(value: Any) -> Any:
    return _MAKERS.get(type(value), pmt.to_pmt)(value)


def _dictionary(values: Json) -> Any:
    made = pmt.make_dict()
    for key, value in values.items():
        made = pmt.dict_add(made, pmt.intern(key), to_pmt(value))
    return made


def _vector(values: list[Any]) -> Any:
    made = pmt.make_vector(len(values), pmt.PMT_NIL)
    for index, value in enumerate(values):
        pmt.vector_set(made, index, to_pmt(value))
    return made


_MAKERS: dict[type, Callable[[Any], Any]] = {
    float: pmt.from_double,
    int: pmt.from_long,
    bool: pmt.from_bool,
    str: pmt.intern,
    dict: _dictionary,
    list: _vector,
}


def from_pmt(message: Any) -> Any:
    if pmt.is_real(message):
        return pmt.to_double(message)
    if pmt.is_integer(message):
        return pmt.to_long(message)
    if pmt.is_null(message):
        return None
    if pmt.is_symbol(message):
        return pmt.symbol_to_string(message)
    if pmt.is_bool(message):
        return pmt.to_bool(message)
    if pmt.is_s32vector(message):
        return pmt.s32vector_elements(message)
    if pmt.is_vector(message):
        return [from_pmt(pmt.vector_ref(message, index)) for index in range(pmt.length(message))]
    if pmt.is_dict(message) and pmt.is_pair(message):
        return _values(message)
    return pmt.to_python(message)


def _values(dictionary: Any) -> Json:
    values = {}
    while pmt.is_pair(dictionary):
        values[pmt.symbol_to_string(pmt.caar(dictionary))] = from_pmt(pmt.cdar(dictionary))
        dictionary = pmt.cdr(dictionary)
    return values


def record_to_pmt(record: Json) -> Any:
    """Boxes go as one flat vector, because PMT is slow to build a nest of numbers."""

    def flat(emitters: list[Json]) -> list[Json]:
        return [one | {"boxes": np.array(one["boxes"], np.int32)} for one in emitters]

    return to_pmt(record | {key: flat(record[key]) for key in EMITTERS if key in record})


def record_from_pmt(message: Any) -> Json:
    """A frame record, an event or a status, as its JSON would have it."""
    record = dict(from_pmt(message))
    for key in EMITTERS:
        for emitter in record.get(key, []):
            emitter["boxes"] = np.reshape(emitter["boxes"], (-1, 4)).tolist()
    return record


def picture_to_pdu(frame: Frame) -> Any:
    steps = (frame.levels - PICTURE_LOWEST_DB) * PICTURE_STEPS_PER_DB
    return _pdu(vars(frame.origin), steps.clip(0, 255).astype(np.uint8))


def picture_from_pdu(pdu: Any) -> tuple[Json, NDArray[np.uint8]]:
    origin, pixels = _parts(pdu)
    return origin, pixels.reshape(origin["rows"], origin["columns"])


def unknown_to_pdu(unknown: Unknown) -> Any:
    facts = {"embedding": unknown.embedding, "encoder": unknown.encoder, "frame": unknown.frame}
    facts["features"] = unknown.features.astype(np.int32)
    return _pdu(unknown.heard | facts, unknown.view)


def unknown_from_pdu(pdu: Any, dimensions: int) -> Unknown:
    heard, view = _parts(pdu)
    embedding = np.asarray(heard.pop("embedding"), np.float32).reshape(dimensions)
    if not np.isfinite(embedding).all():
        raise ValueError("not finite")
    encoder, frame = int(heard.pop("encoder")), int(heard.pop("frame"))
    features = np.array(heard.pop("features", []), np.int32).astype(np.int8)
    return Unknown(embedding, encoder, view.reshape(heard["rows"], -1), frame, heard, features)


def _pdu(metadata: Json, data: NDArray[np.uint8]) -> Any:
    head = _U8_VECTOR.pack(b"\x0a\x00", data.size, b"\x01\x00")
    return pmt.cons(to_pmt(metadata), pmt.deserialize_str(head + data.tobytes()))


def _parts(pdu: Any) -> tuple[Json, NDArray[np.uint8]]:
    if not pmt.is_pdu(pdu) or not pmt.is_u8vector(pmt.cdr(pdu)):
        raise ValueError("not a PDU of bytes")
    data = np.frombuffer(pmt.serialize_str(pmt.cdr(pdu))[_U8_VECTOR.size :], np.uint8)
    return dict(from_pmt(pmt.car(pdu))), data
