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
SUREST = 50.0  # a logit. Beyond it, the odds would overflow.


def group(trains: Trains, grouper: Session) -> tuple[Numbers, Logits]:
    """Each train's emitter, numbered from the strongest, or NOBODY. And each emitter's ambience."""
    if len(trains) == 0:
        return np.empty(0, np.int64), np.empty(0, np.float32)
    (real,), (ambient,), (same,) = grouper.run(None, {"input": trains[None]})
    senders = senders_of(trains[:, LEVEL], real, same)
    return senders, _ambience(senders, real, ambient)


def senders_of(levels: NDArray[np.float32], real: Logits, same: Logits) -> Numbers:
    order = np.argsort(-levels, kind="stable")
    return _average_linkage(order[real[order] > 0], np.tanh(same / 2))


@compiled(nogil=True)
def _average_linkage(members: Numbers, alike: Logits) -> Numbers:
    """Clusters of these trains join while their mean is positive. Numbered as they first appear.

    SciPy spends ten times as long on checking so small a matrix.
    """
    leaders, sizes = np.arange(len(alike)), np.ones(len(alike))
    while True:
        best, host, guest = 0.0, 0, 0
        for place, one in enumerate(members):
            for other in members[place + 1 :]:
                if alike[one, other] > best and sizes[one] and sizes[other]:
                    best, host, guest = alike[one, other], one, other
        if host == guest:
            break
        share = sizes[guest] / (sizes[host] + sizes[guest])
        sizes[host], sizes[guest] = sizes[host] + sizes[guest], 0
        for one in members:
            alike[host, one] += share * (alike[guest, one] - alike[host, one])
            alike[one, host] = alike[host, one]
            leaders[one] = host if leaders[one] == guest else leaders[one]
    senders, count = np.full(len(alike), NOBODY), 0
    for one in members:
        if leaders[one] == one and count < MAX_EMITTERS:
            senders[one], count = count, count + 1
        senders[one] = senders[leaders[one]]
    return senders


@compiled(nogil=True)
def _ambience(senders: Numbers, real: Logits, ambient: Logits) -> Logits:
    """The odds that an emitter is ambient, or else that not even its surest train is real."""
    ambience = np.empty(senders.max() + 1, np.float32)
    for emitter in range(len(ambience)):
        total, count, surest = 0.0, 0, 0.0
        for train, sender in enumerate(senders):
            if sender == emitter:
                total, count, surest = total + ambient[train], count + 1, max(surest, real[train])
        traffic, noise = math.exp(min(max(total / count, -SUREST), SUREST)), math.exp(-surest)
        ambience[emitter] = math.log(traffic + noise + traffic * noise)
    return ambience
