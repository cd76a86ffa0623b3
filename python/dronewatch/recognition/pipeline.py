"""The frame record: what was heard in one frame, as plain JSON values."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.frames.frame import Frame, Origin
from dronewatch.recognition.gates.neighbour import Embeddings, Numbers
from dronewatch.recognition.model import Model
from dronewatch.separation.burst_separator import Emitters
from dronewatch.separation.fragments import clings, is_on_only_with, is_sliver

Record = dict[str, Any]

# The highest score of a near miss.
FRAGMENT = 1.5
WIDEST_MARGIN = 10.0
# An unknown's host is the link that it is on the air only with: a label, or this.
UNNAMED_HOST = ""


class Unknown(NamedTuple):
    """An emitter that no class accepted, as the pool keeps it."""

    embedding: Embeddings
    encoder: int  # the id of the one that made the embedding
    view: NDArray[np.uint8]
    frame: int  # a checksum of the frame's content, since names and times can repeat
    heard: Record  # its frame's origin, its band, and SNR, the links named beside it, and its host


def classify(frame: Frame, model: Model) -> tuple[Record, list[Unknown]]:
    emitters = model.separate(frame.levels)
    return judge(frame.origin, emitters, model.embed(emitters.views), model)


def judge(
    origin: Origin, emitters: Emitters, embeddings: Embeddings, model: Model
) -> tuple[Record, list[Unknown]]:
    numbers, scores, margins = model.gate.predict(embeddings)
    owners = _rejoin_fragments(emitters, numbers, scores, model)[emitters.owners]
    detections: dict[int, Record] = {}
    for index in sorted(set(owners.tolist())):
        link, score = model.classes[numbers[index]], scores[index]
        if score >= 1 or link.kind != "ambient":
            boxes = sorted(emitters.boxes[owners == index].tolist())
            detections[index] = {
                "label": link.label if score < 1 else None,
                "score": int(score * 1000) / 1000,
                "margin": round(min(max(float(margins[index]), 1), WIDEST_MARGIN), 2),
                "freq_low_hz": origin.column_edge_hz(min(box[2] for box in boxes)),
                "freq_high_hz": origin.column_edge_hz(max(box[3] for box in boxes)),
                # A ready spectrogram's scale is unknown, and so are its decibels.
                "snr_db": round(float(emitters.snr_db[index]), 1) if origin.rate_hz else None,
                "boxes": boxes,
            }
    found = list(detections.values())
    encoder, frame = model.networks.encoder_id, zlib.crc32(embeddings.tobytes())
    unknowns = [
        Unknown(
            embeddings[index], encoder, emitters.views[index], frame, _heard(one, found, origin)
        )
        for index, one in detections.items()
        if one["label"] is None and not is_sliver(one["boxes"], origin.columns, model.geometry.fft)
    ]
    return vars(origin) | {"detections": found}, unknowns


def _heard(unknown: Record, detections: list[Record], origin: Origin) -> Record:
    others = [one for one in detections if one is not unknown]
    hosts = (one for one in others if is_on_only_with(unknown["boxes"], one["boxes"], origin.rows))
    return {
        **vars(origin),
        **{key: unknown[key] for key in ("freq_low_hz", "freq_high_hz", "snr_db")},
        "beside": sorted({one["label"] for one in others} - {None}),
        "host": next((one["label"] or UNNAMED_HOST for one in hosts), None),
    }


def _rejoin_fragments(
    emitters: Emitters, numbers: Numbers, scores: NDArray[np.float32], model: Model
) -> Numbers:
    """An unknown is a piece of a named link if it nearly matches it, or clings to its bursts."""
    hosts = np.arange(len(numbers))
    named = [one for one in hosts[scores < 1] if model.classes[numbers[one]].kind != "ambient"]
    for index in np.flatnonzero(scores >= 1):
        boxes = emitters.boxes[emitters.owners == index]
        for host in named:
            near_miss = numbers[host] == numbers[index] and scores[index] < FRAGMENT
            if near_miss or clings(boxes, emitters.boxes[emitters.owners == host]):
                hosts[index] = host
                break
    return hosts
