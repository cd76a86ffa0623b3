"""Learn a place's own traffic from air that a person says has no drone in it."""

import logging
from collections import Counter

import numpy as np

from dronewatch.core.arrays import Embeddings
from dronewatch.core.defaults import BACKGROUND
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Analysis
from dronewatch.recognition.thinning import thin_by_density
from dronewatch.separation.views import deflate
from dronewatch.site import Site

log = logging.getLogger(__name__)

MOST = 6000
OFTEN = 30  # names, which are then worth a word
# Scores under these are taken at their word: as ambient already, or as a drone after all.
FAMILIAR, UNMISTAKABLE = 0.7, 0.5


class Survey:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._embeddings: list[Embeddings] = []
        self._views: list[bytes] = []
        self._named = Counter[str]()
        self.frames = 0

    def add(self, analysis: Analysis) -> None:
        """Of one frame."""
        self.frames += 1
        emitters, embeddings = analysis.emitters, analysis.embeddings
        views = map(deflate, emitters.views, emitters.features)
        nearest, scores, _ = analysis.prediction
        self._named.update(one.label for one in analysis.record.detections if one.label is not None)
        for view, embedding, number, score in zip(views, embeddings, nearest, scores, strict=True):
            link = self._model.classes[number]
            if score >= (FAMILIAR if link.kind == "ambient" else UNMISTAKABLE):
                self._embeddings.append(embedding.copy())
                self._views.append(view)
        if len(self._views) > 2 * MOST:
            self._thin()

    def publish_to(self, site: Site) -> None:
        for label, count in self._named.most_common():
            if count >= OFTEN:
                log.warning(
                    "%s was named %d times in %d frames. If that was a drone, undo this with"
                    " `dronewatch models`. If not, and it goes on, mark the class as ambient.",
                    *(label, count, self.frames),
                )
        if not self._views:
            log.info("Nothing in those %d frames was new to the model.", self.frames)
            return
        self._thin()
        with site.locked():
            model, embeddings = site.model(), np.array(self._embeddings)
            if model.networks.encoder_id != self._model.networks.encoder_id:
                embeddings = model.embed_stored(self._views)
            change = f"Learned {len(embeddings)} ambient emitters from {self.frames} frames."
            site.publish(_with_background(model, embeddings, self._views), change)

    def _thin(self) -> None:
        kept = thin_by_density(np.array(self._embeddings), MOST, self._model.gate)
        self._embeddings = [self._embeddings[index] for index in kept]
        self._views = [self._views[index] for index in kept]


def _with_background(model: Model, embeddings: Embeddings, views: list[bytes]) -> Model:
    """In one class with the rest, because two close classes narrow each other's reach."""
    ambient = [number for number, link in enumerate(model.classes) if link.kind == "ambient"]
    if ambient:
        largest = max(ambient, key=lambda number: model.gate.counts[number])
        return editing.extended(model, largest, embeddings, views)
    link = LinkClass(label=editing.checked_label(model, BACKGROUND), kind="ambient")
    return editing.added(model, link, embeddings, views)
