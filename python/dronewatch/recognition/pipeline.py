"""A frame's way to its record: separate, embed, decide."""

import math
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, Numbers
from dronewatch.core.records import Detection, FrameRecord, Json, Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.recognition.gates.base import Prediction
from dronewatch.recognition.iq_features import Features
from dronewatch.recognition.model import Freqs, Model
from dronewatch.separation.base import Emitters
from dronewatch.separation.collisions import collided_share
from dronewatch.separation.fragments import clings, is_on_only_with, is_sliver, may_be_wider
from dronewatch.separation.views import deflate

# The highest score of a near miss.
FRAGMENT = 1.5
WIDEST_MARGIN = 10.0
# What is far from every class is less likely ambient: by so many logits for each e-fold of score.
STRANGE = 4.0
# An unknown's host is the link that it is on the air only with: a label, or this.
UNNAMED_HOST = ""


class Unknown(NamedTuple):
    """An emitter that no class accepted, as the pool keeps it."""

    embedding: Embeddings
    encoder: int  # the id of the one that made the embedding
    view: NDArray[np.uint8]
    frame: int  # a checksum of the frame's content, since names and times can repeat
    heard: Json  # its frame's origin, its band and SNR, the links beside it, its host, collisions
    features: Features = np.empty(0, np.int8)  # of its I/Q

    @property
    def stored(self) -> bytes:
        """All that it takes to embed it again."""
        return deflate(self.view, self.features)


class Analysis(NamedTuple):
    record: FrameRecord
    unknowns: list[Unknown]
    emitters: Emitters  # ambient ones too, unless the separator was sure of them
    embeddings: Embeddings
    prediction: Prediction


def analyse(frame: Frame, model: Model) -> Analysis:
    emitters = model.separate(frame)
    return decide(frame.origin, emitters, model.embed(emitters), model)


def decide(origin: Origin, emitters: Emitters, embeddings: Embeddings, model: Model) -> Analysis:
    """Name or reject each emitter."""
    freqs = freqs_of(origin, emitters)
    prediction = model.predict(embeddings, freqs)
    is_partial = may_be_wider(emitters, origin.columns, model.geometry.fft)
    for index in np.flatnonzero(is_partial):
        if model.classes[prediction.nearest[index]].kind != "ambient":
            prediction.scores[index] = max(prediction.scores[index], 1)
    owners = _rejoin_fragments(emitters, prediction, model)[emitters.owners]
    detections: dict[int, Detection] = {}
    for index in sorted(set(owners.tolist())):
        link, accepted = model.classes[prediction.nearest[index]], prediction.accepted[index]
        strangeness = STRANGE * math.log(max(prediction.scores[index], 1))
        is_ambient = emitters.ambience[index] - strangeness > model.ambience.unknown
        if link.kind != "ambient" if accepted else not is_ambient:
            boxes = sorted(emitters.boxes[owners == index].tolist())
            detections[index] = Detection(
                label=link.label if accepted else None,
                score=int(prediction.scores[index] * 1000) / 1000,
                margin=round(min(max(float(prediction.margins[index]), 1.0), WIDEST_MARGIN), 2),
                freq_low_hz=origin.column_edge_hz(min(box[2] for box in boxes)),
                freq_high_hz=origin.column_edge_hz(max(box[3] for box in boxes)),
                # A ready spectrogram's scale is unknown, and so are its decibels.
                snr_db=round(float(emitters.snr_db[index]), 1) if origin.rate_hz else None,
                boxes=boxes,
                nearest=None if link.kind == "ambient" else link.label,
                ambience=round(float(emitters.ambience[index]), 1),
            )
    found = list(detections.values())
    encoder, frame = model.networks.encoder_id, zlib.crc32(embeddings.tobytes())
    unknowns = [
        Unknown(
            embeddings[index],
            encoder,
            emitters.views[index],
            frame,
            _heard(one, found, origin, float(freqs[index])),
            emitters.features[index],
        )
        for index, one in detections.items()
        if one.label is None
        and not (is_partial[index] or is_sliver(one.boxes, origin.columns, model.geometry.fft))
    ]
    record = FrameRecord(**vars(origin), detections=found)
    return Analysis(record, unknowns, emitters, embeddings, prediction)


def freqs_of(origin: Origin, emitters: Emitters) -> Freqs:
    """Where each emitter's bursts lie on average. NaN if the frame's centre is not known."""
    count = len(emitters.views)
    if not origin.freq_hz or not origin.rate_hz:
        return np.full(count, np.nan)
    sums = np.bincount(emitters.owners, emitters.boxes[:, 2] + emitters.boxes[:, 3], count)
    columns = sums / 2 / np.bincount(emitters.owners, minlength=count)
    return np.array([origin.column_edge_hz(one) for one in columns.tolist()], np.float64)


def warm_up(model: Model) -> None:
    """Load the compiled loops and the networks now, and not while a radio waits."""
    small = model.geometry.model_copy(update={"average": 1})
    noise = np.random.default_rng(0).standard_normal(2 * small.samples, np.float32)
    samples, burst = noise.view(np.complex64), np.arange(small.samples // 8)
    samples[burst] += 3 * np.exp(1j * burst)
    spectrogram = Spectrogram(small)
    for levels in spectrogram.feed(samples):
        analyse(Frame(Origin(None, small.rows, small.fft), levels, spectrogram.samples), model)


def _heard(unknown: Detection, detections: list[Detection], origin: Origin, freq: float) -> Json:
    others = [one for one in detections if one is not unknown]
    hosts = (one for one in others if is_on_only_with(unknown.boxes, one.boxes, origin.rows))
    return {
        **vars(origin),
        **{key: getattr(unknown, key) for key in ("freq_low_hz", "freq_high_hz", "snr_db")},
        "mean_freq_hz": None if math.isnan(freq) else freq,
        "beside": sorted({one.label for one in others if one.label is not None}),
        "host": next((one.label or UNNAMED_HOST for one in hosts), None),
        "collided": collided_share(unknown.boxes, [box for one in others for box in one.boxes]),
    }


def _rejoin_fragments(emitters: Emitters, prediction: Prediction, model: Model) -> Numbers:
    """An unknown is a piece of a named link if it nearly matches it, or clings to its bursts."""
    numbers, scores, accepted = prediction.nearest, prediction.scores, prediction.accepted
    hosts = np.arange(len(numbers))
    named = [one for one in hosts[accepted] if model.classes[numbers[one]].kind != "ambient"]
    for index in np.flatnonzero(~accepted):
        boxes = emitters.boxes[emitters.owners == index]
        for host in named:
            near_miss = numbers[host] == numbers[index] and scores[index] < FRAGMENT
            if near_miss or clings(boxes, emitters.boxes[emitters.owners == host]):
                hosts[index] = host
                break
    return hosts
