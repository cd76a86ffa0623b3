"""Put the sensors' unknowns into the hub's pool."""

import json
from collections import Counter
from collections.abc import Iterable

from dronewatch.core.records import Json
from dronewatch.fleet.rows import UnknownRow
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import Unknown
from dronewatch.separation.views import stored_features
from dronewatch.site import Site
from dronewatch.site.pool import CAP

SHARE = CAP // 4  # of one sensor, so that none can crowd out the others
COUNT_EVERY = SHARE // 10


class JointPool:
    def __init__(self, site: Site) -> None:
        self._site, self._uncounted = site, Counter[str]()

    def add(self, heard: Iterable[tuple[str, Json]], model: Model) -> list[str]:
        """Returns the sensor of each row that was not taken."""
        unknowns, refused = [], []
        for sensor, row in heard:
            try:
                unknowns.append(_unknown(sensor, row, model))
                self._uncounted[sensor] += 1
            except Exception:  # whatever a row can provoke, it would provoke again after a restart
                refused.append(sensor)
        self._site.add(unknowns)
        for sensor in [one for one, count in self._uncounted.items() if count >= COUNT_EVERY]:
            del self._uncounted[sensor]
            self._site.pool.thin(model, SHARE, sensor)
        return refused


def _unknown(sensor: str, row: Json, model: Model) -> Unknown:
    """Embedding it here serves a sensor with any encoder, and shows that the learner can too."""
    sent = UnknownRow.model_validate_json(json.dumps(row))
    view = model.stored_view(sent.view)
    if len(view) != model.geometry.rows or len(features := stored_features(sent.view)) > len(view):
        raise ValueError("it is not of the model's frames")
    (embedding,) = model.networks.embed(view[None], features[None])
    # Two sensors' radios can have one address, and their frames must not pass for one input's.
    heard = sent.heard | {"sensor": sensor, "source": f"{sensor}: {sent.heard['source']}"}
    return Unknown(embedding, model.networks.encoder_id, view, sent.frame, heard, features)
