"""What one detection adds to its track. At a sum of 1, the link is reported."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from dronewatch.core.records import MASKED, Candidate, Detection, Origin
from dronewatch.events.likeness import Shape

# Under this, noise alone can push a link out of its class.
FAINT_DB = 6.0
# For each logit by which its bursts look more like a link's than ambient, up to the last.
PER_LOGIT_NAMED, PER_LOGIT_UNKNOWN, SUREST = 0.1, 0.04, 4.0
CLEAR = 0.15  # the clarity from which a name has all of that
CUT = 0.3
CONFIRMED = 0.55


class Confirmed(Detection):
    """An unknown that the frames before it bear out, whatever the gate said."""

    @classmethod
    def of(cls, emitter: Detection | Candidate, origin: Origin) -> "Confirmed":
        _, _, lows, highs = zip(*emitter.boxes, strict=True)
        band = origin.column_edge_hz(min(lows)), origin.column_edge_hz(max(highs))
        return cls(None, max(emitter.score, 1), 1, *band, emitter.snr_db, emitter.boxes)


def weight(detection: Detection, shape: Shape, before: Sequence[Shape]) -> float:
    """One clear burst is enough. A link near the threshold must be in many frames."""
    return CONFIRMED * isinstance(detection, Confirmed) + _own_weight(detection, shape, before)


def _own_weight(detection: Detection, shape: Shape, before: Sequence[Shape]) -> float:
    repeats = bool(before) and shape.repeats(before[-1])
    # Half of a Wi-Fi packet can look like anything, but not like the same link twice running.
    doubt = CUT if shape.is_cut and not repeats else 1
    sure = min(max(-detection.ambience, 0), SUREST)
    if detection.label is None:
        # Ambient traffic strays out of its class all the time, but not far, and never twice alike.
        far = 0.17 * min(max(detection.score - 1.2, 0), 0.7)
        return doubt * (far + 0.025 * repeats + PER_LOGIT_UNKNOWN * sure)
    clarity = min(max(math.log(detection.margin) - 0.05, 0), 0.65)
    fit = 4 * clarity * max(1.1 - detection.score, 0) ** 2
    return 0.04 + doubt * (fit + PER_LOGIT_NAMED * sure * min(clarity / CLEAR, 1))


def as_faint_sighting(detection: Detection, tracked: Collection[str | None]) -> Detection:
    """A faint unknown counts for the link that it is nearest to, if that has been named lately."""
    if (detection.snr_db or 0) < FAINT_DB and detection.nearest in tracked:
        return replace(detection, label=detection.label or detection.nearest)
    return detection


def masking_link(origin: Origin) -> list[Candidate]:
    """A link that fills the view looks like the noise, and only the floor's rise shows it."""
    if origin.fault != MASKED:
        return []
    return [Candidate(1, origin.floor_rise_db or 0, [[0, origin.rows, 0, origin.columns]])]
