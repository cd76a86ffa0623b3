"""The frame record: what was heard in one frame, as plain JSON values."""

import operator
import zlib
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.frames.frame import Frame, Origin
from dronewatch.gate import Embeddings, Numbers
from dronewatch.model import Model
from dronewatch.separation.separator import Emitters

Record = dict[str, Any]

# The highest score of a near miss.
FRAGMENT = 1.5
SLACK = 2  # pixels


class Unknown(NamedTuple):
    """An emitter that no class accepted, as the pool keeps it."""

    embedding: Embeddings
    encoder: int  # the id of the one that made the embedding
    view: NDArray[np.uint8]
    frame: int  # a checksum of the frame's content, since names and times can repeat
    heard: Record  # its frame's origin, its band, SNR and bursts, and the links named beside it


def classify(frame: Frame, model: Model) -> tuple[Record, list[Unknown]]:
    emitters = model.separate(frame.levels)
    return judge(frame.origin, emitters, model.embed(emitters.views), model)


def judge(
    origin: Origin, emitters: Emitters, embeddings: Embeddings, model: Model
) -> tuple[Record, list[Unknown]]:
    place, strangers = vars(origin), []
    detections: list[Record] = []
    numbers, scores = model.gate.judge(embeddings)
    owners = _rejoin_fragments(emitters, numbers, scores, model)[emitters.owners]
    for index in np.unique(owners):
        link, score = model.classes[numbers[index]], scores[index]
        if score < 1 and link.kind == "ambient":
            continue
        boxes = emitters.boxes[owners == index]
        measures = {
            "freq_low_hz": origin.column_edge_hz(int(boxes[:, 2].min())),
            "freq_high_hz": origin.column_edge_hz(int(boxes[:, 3].max())),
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
            strangers.append((index, measures | _burst_sizes(boxes)))
    company = {"beside": sorted({one["label"] for one in detections} - {None})}
    encoder, frame = model.networks.encoder_id, zlib.crc32(embeddings.tobytes())
    unknowns = [
        Unknown(embeddings[index], encoder, emitters.views[index], frame, place | heard | company)
        for index, heard in strangers
    ]
    return {**place, "detections": detections}, unknowns


def _burst_sizes(boxes: NDArray[np.int32]) -> Record:
    """The typical burst, in pixels. A lone one has no interval."""
    starts, stops, lows, highs = zip(*sorted(boxes.tolist()), strict=True)
    intervals = [second - first for first, second in pairwise(starts) if second > first]
    return {
        "burst_rows": median(map(operator.sub, stops, starts)),
        "burst_columns": median(map(operator.sub, highs, lows)),
        "interval_rows": median(intervals) if intervals else None,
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
            if near_miss or _clings(boxes, emitters.boxes[emitters.owners == host]):
                hosts[index] = host
                break
    return hosts


def _clings(boxes: NDArray[np.int32], others: NDArray[np.int32]) -> bool:
    """Whether most of them start and stop with one of the others, right beside it: its skirts."""
    together = (np.abs(boxes[:, None, :2] - others[:, :2]) <= SLACK).all(axis=2)
    gaps = np.maximum(boxes[:, None, 2] - others[:, 3], others[:, 2] - boxes[:, None, 3])
    return bool((together & (gaps <= 2 * SLACK)).any(axis=1).mean() > 0.5)
