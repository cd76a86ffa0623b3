"""From what the grouper says of trains and their pairs, to emitters."""

import math

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Numbers
from dronewatch.core.compiled import compiled
from dronewatch.core.inference import Session
from dronewatch.separation.bursts import LEVEL
from dronewatch.separation.trains import Trains
from dronewatch.separation.views import NOBODY

Logits = NDArray[np.float32]

MAX_EMITTERS = 16


def group(trains: Trains, grouper: Session) -> tuple[Numbers, Logits]:
    """Each train's emitter, numbered from the strongest, or NOBODY. And each emitter's ambience."""
    if len(trains) == 0:
        return np.empty(0, np.int64), np.empty(0, np.float32)
    (real,), (ambient,), (same,) = grouper.run(None, {"input": trains[None]})
    return _emitters(trains, real, ambient, same)


@compiled(nogil=True)
def _emitters(
    trains: Trains, real: Logits, ambient: Logits, same: Logits
) -> tuple[Numbers, Logits]:
    kept = np.flatnonzero(real > 0)
    kept = kept[np.argsort(-trains[kept, LEVEL], kind="mergesort")]
    firsts = _average_linkage(np.tanh(same[kept][:, kept] / 2))
    leaders = np.flatnonzero(firsts == np.arange(len(kept)))[:MAX_EMITTERS]
    senders, ambience = np.full(len(trains), NOBODY), np.empty(len(leaders), np.float32)
    for emitter, first in enumerate(leaders):
        own = kept[firsts == first]
        senders[own] = emitter
        # The odds that it is ambient, or else that not even its surest train is real.
        traffic, noise = math.exp(float(ambient[own].mean())), math.exp(-float(real[own].max()))
        ambience[emitter] = math.log(traffic + noise + traffic * noise)
    return senders, ambience


@compiled()
def _average_linkage(alike: NDArray[np.floating]) -> Numbers:
    """The first member of each one's cluster. Clusters join while their mean is positive.

    SciPy spends ten times as long on checking so small a matrix.
    """
    firsts, sizes = np.arange(len(alike)), np.ones(len(alike))
    while True:
        best, host, guest = 0.0, 0, 0
        leaders = np.flatnonzero(sizes)
        for place, one in enumerate(leaders):
            for other in leaders[place + 1 :]:
                if alike[one, other] > best:
                    best, host, guest = alike[one, other], one, other
        if host == guest:
            return firsts
        total = sizes[host] + sizes[guest]
        alike[host] = (alike[host] * sizes[host] + alike[guest] * sizes[guest]) / total
        alike[:, host] = alike[host]
        firsts[firsts == guest], sizes[host], sizes[guest] = host, total, 0
