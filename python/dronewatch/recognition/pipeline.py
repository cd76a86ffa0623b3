"""A frame's way to its record: separate, embed, decide."""

import math
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings
from dronewatch.core.records import Boxes, Candidate, Detection, FrameRecord, Json, Origin, is_cut
from dronewatch.frames.frame import Frame
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.recognition.gates.base import Prediction
from dronewatch.recognition.iq_features import Features
from dronewatch.recognition.manifest import LinkClass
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
    # Plain lists, because NumPy is slow with so few numbers.
    links = [model.classes[one] for one in prediction.nearest.tolist()]
    is_partial = may_be_wider(emitters, origin.columns, model.geometry.fft).tolist()
    for index, link in enumerate(links):
        if is_partial[index] and link.kind != "ambient":
            prediction.scores[index] = max(prediction.scores[index], 1)
    scores, margins = prediction.scores.tolist(), prediction.margins.tolist()
    ambiences, snrs = emitters.ambience.tolist(), emitters.snr_db.tolist()
    detections: dict[int, Detection] = {}
    candidates: list[Candidate] = []
    for index, boxes in _rejoin_fragments(emitters, links, scores).items():
        link, score = links[index], scores[index]
        is_ambient = ambiences[index] - STRANGE * math.log(max(score, 1)) > model.ambience.unknown
        shown = int(score * 1000) / 1000
        if link.kind != "ambient" if score < 1 else not is_ambient:
            detections[index] = Detection(
                label=link.label if score < 1 else None,
                score=shown,
                margin=round(min(max(margins[index], 1.0), WIDEST_MARGIN), 2),
                freq_low_hz=origin.column_edge_hz(min(box[2] for box in boxes)),
                freq_high_hz=origin.column_edge_hz(max(box[3] for box in boxes)),
                # A ready spectrogram's scale is unknown, and so are its decibels.
                snr_db=round(snrs[index], 1) if origin.rate_hz else None,
                boxes=sorted(boxes),
                nearest=None if link.kind == "ambient" else link.label,
                ambience=round(ambiences[index], 1),
                friendly=score < 1 and link.kind == "friendly",
                class_ids=[*link.keys] if score < 1 else [],
            )
        elif origin.rate_hz and not all(is_cut(box, origin.columns) for box in boxes):
            candidates.append(Candidate(shown, round(snrs[index], 1), sorted(boxes)))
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
    record = FrameRecord(**vars(origin), detections=found, candidates=candidates)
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


def _rejoin_fragments(
    emitters: Emitters, links: list[LinkClass], scores: list[float]
) -> dict[int, Boxes]:
    """The boxes of each emitter that is not a piece of another.

    An unknown is a piece of a named link if it nearly matches it, or clings to its bursts.
    """
    own = [emitters.boxes[emitters.owners == index] for index in range(len(links))]
    named = [one for one, link in enumerate(links) if scores[one] < 1 and link.kind != "ambient"]
    wholes: dict[int, Boxes] = {}
    for index, score in enumerate(scores):
        hosts = (
            host
            for host in (() if score < 1 else named)
            if (links[host] is links[index] and score < FRAGMENT) or clings(own[index], own[host])
        )
        wholes.setdefault(next(hosts, index), []).extend(own[index].tolist())
    return {index: boxes for index, boxes in sorted(wholes.items()) if boxes}
