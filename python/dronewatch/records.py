"""The frame record: what was heard in one frame, as plain JSON values."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.frames.frame import Frame, Origin
from dronewatch.gate import Embeddings
from dronewatch.model import Model
from dronewatch.separation.separator import Emitters

Record = dict[str, Any]


class Unknown(NamedTuple):
    """An emitter that no class accepted, as the pool keeps it."""

    embedding: Embeddings
    view: NDArray[np.uint8]
    heard: Record  # its frame's origin, with its band and SNR


def classify(frame: Frame, model: Model) -> tuple[Record, list[Unknown]]:
    emitters = model.separate(frame.levels)
    return judge(frame.origin, emitters, model.embed(emitters.views), model)


def judge(
    origin: Origin, emitters: Emitters, embeddings: Embeddings, model: Model
) -> tuple[Record, list[Unknown]]:
    place, detections, unknowns = asdict(origin), [], []
    for index, (number, score) in enumerate(zip(*model.gate.judge(embeddings), strict=True)):
        link = model.classes[number]
        if score < 1 and link.kind == "ambient":
            continue
        boxes = emitters.boxes[emitters.owners == index]
        measures = {
            "freq_low_hz": origin.column_edge_hz(int(boxes[:, 2].min()), model.geometry.fft),
            "freq_high_hz": origin.column_edge_hz(int(boxes[:, 3].max()), model.geometry.fft),
            # A ready spectrogram's scale is unknown, and so are its decibels.
            "snr_db": round(float(emitters.snr_db[index]), 1) if origin.rate_hz else None,
        }
        detections.append(
            {
                "label": link.label if score < 1 else None,
                "score": int(score * 1000) / 1000,
                **measures,
                "boxes": sorted(boxes.tolist()),
            }
        )
        if score >= 1:
            unknowns.append(Unknown(embeddings[index], emitters.views[index], place | measures))
    return {**place, "detections": detections}, unknowns
