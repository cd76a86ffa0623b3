"""Learn a place's own traffic, and leave out whatever may have been a drone."""

import functools
import itertools
import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dronewatch.core.arrays import Embeddings, sample_evenly
from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.records import Origin
from dronewatch.discovery.flights import FIXTURE_S, Flight, Sighting, find_flights
from dronewatch.events.hoppers import FAMILIAR, HopperFinder
from dronewatch.recognition import editing
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.neighbour import MAX_EXAMPLES
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Analysis, freqs_of
from dronewatch.recognition.thinning import thin_by_density
from dronewatch.separation.views import deflate
from dronewatch.site import Site

log = logging.getLogger(__name__)

MOST = 6000
# A longer survey is judged in stretches of so many emitters, so that its memory stays flat.
STRETCH = 30_000
UNMISTAKABLE = 0.5  # a name with a lower score is taken at its word
# What lies within so many thresholds of a flight may be a spoilt view of it, and would hide it.
SHADOW = 1.5
OFTEN = 5  # frames, which are then worth a word


class Survey:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._origins: list[Origin] = []
        self._unjudged: list[Sighting] = []
        self._ambient: list[Sighting] = []
        self._flights: list[Embeddings] = []
        self._hoppers = HopperFinder()
        self.frames = 0

    def add(self, analysis: Analysis) -> None:
        """Of one frame."""
        record, _, emitters, embeddings, prediction = analysis
        freqs = freqs_of(record, emitters)
        hops = [box for one in self._hoppers.find(record) for box in one.boxes]
        for index, (number, score, margin) in enumerate(zip(*prediction, strict=True)):
            if score >= FAMILIAR or self._model.classes[number].kind != "ambient":
                boxes = emitters.boxes[emitters.owners == index]
                self._unjudged.append(
                    Sighting(
                        frame=len(self._origins),
                        embedding=embeddings[index].copy(),
                        view=deflate(emitters.views[index], emitters.features[index]),
                        name=number if prediction.accepted[index] else None,
                        score=score,
                        margin=margin,
                        freq_hz=freqs[index],
                        snr_db=emitters.snr_db[index],
                        rows=boxes[:, :2].astype(np.int64),
                        is_hopper=boxes[0].tolist() in hops,
                    )
                )
        self._origins.append(replace(record, detections=[], candidates=[]))
        self.frames += 1
        # Only half, so that the last stretch is never too short to tell what stays.
        if len(self._unjudged) > 2 * STRETCH:
            self._judge(len(self._origins) // 2)

    def publish_to(self, site: Site, files: Sequence[str] = ()) -> None:
        """`files` are the digests of those that the frames came from."""
        self._judge(len(self._origins))
        if not self._ambient:
            log.info("No ambient traffic in those %d frames was new to the model.", self.frames)
            return
        views = [one.view for one in self._ambient]
        with site.locked():
            model, embeddings = editing.having_seen(site.model(), files), _embeddings(self._ambient)
            if model.networks.encoder_id != self._model.networks.encoder_id:
                embeddings = model.embed_stored(views)
            change = f"Learned {len(embeddings)} ambient emitters from {self.frames} frames."
            site.publish(_with_background(model, embeddings, views), change)

    def _judge(self, frames: int) -> None:
        """Sort the emitters of so many frames into flights and ambient traffic."""
        heard = [one for one in self._unjudged if one.frame < frames]
        later = self._unjudged[len(heard) :]
        self._unjudged = [one._replace(frame=one.frame - frames) for one in later]
        origins, self._origins = self._origins[:frames], self._origins[frames:]

        may_join = np.array([one.score >= UNMISTAKABLE for one in heard], bool)
        for flight in find_flights(heard, origins, self._model):
            own = [heard[index] for index in flight.members]
            _warn_of(flight, own, len(origins))
            if not flight.is_fixture:
                may_join[flight.members] = False
                self._flights.append(sample_evenly(_embeddings(own), MAX_EXAMPLES))
        self._ambient += itertools.compress(heard, may_join)
        if self._ambient:
            embeddings = _embeddings(self._ambient)
            clear = np.flatnonzero(self._is_clear_of_flights(embeddings))
            kept = clear[thin_by_density(embeddings[clear], MOST, self._model.gate)]
            self._ambient = [self._ambient[index] for index in kept]

    def _is_clear_of_flights(self, embeddings: Embeddings) -> np.ndarray:
        gate = functools.reduce(Gate.with_class, self._flights, self._model.gate)
        flights = slice(len(self._model.classes), None)
        clear = gate.distances(embeddings) > SHADOW * gate.thresholds
        return np.asarray(clear[:, flights].all(axis=1))


def _embeddings(heard: list[Sighting]) -> Embeddings:
    return np.array([one.embedding for one in heard])


def _warn_of(flight: Flight, heard: list[Sighting], frames: int) -> None:
    if (count := len({one.frame for one in heard})) < OFTEN:
        return
    freq_mhz = np.median([one.freq_hz for one in heard]) / 1e6
    where = "" if np.isnan(freq_mhz) else f" around {freq_mhz:.0f} MHz"
    left_out = "It may be a drone, so it is not learned. If it belongs to the place,"
    if flight.is_fixture:
        advice = (
            "It kept one level throughout, so it is learned as part of the place. If it was a"
            " drone, undo this with `dronewatch models`."
        )
    elif flight.label:
        advice = f"{left_out} mark that class as ambient."
    else:
        advice = (
            f"{left_out} do this again for {FIXTURE_S:g} s or more while it is on, or let `watch`"
            " discover it and mark it as ambient."
        )
    who = flight.label or "An unknown link"
    log.warning("%s was in %d of %d frames%s. %s", who, count, frames, where, advice)


def _with_background(model: Model, embeddings: Embeddings, views: list[bytes]) -> Model:
    """In one class with the rest, because two close classes narrow each other's reach."""
    ambient = [n for n, link in enumerate(model.classes) if link.kind == "ambient" and not link.hub]
    if ambient:
        largest = max(ambient, key=lambda number: model.gate.counts[number])
        return editing.extended(model, largest, embeddings, views)
    link = LinkClass(label=editing.checked_label(model, BACKGROUND), kind="ambient")
    return editing.added(model, link, embeddings, views)
