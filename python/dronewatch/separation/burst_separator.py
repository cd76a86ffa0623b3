"""The default separator: find bursts, chain them into trains, and group those by sender."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from dronewatch.core.inference import Session, session_for
from dronewatch.frames.frame import Frame
from dronewatch.frames.noise import spread_db
from dronewatch.separation.base import Emitters, Separator
from dronewatch.separation.bursts import HIGH, LEVEL, LOW, START, STOP, find_bursts
from dronewatch.separation.floor import flatten
from dronewatch.separation.trains import Trains, chain
from dronewatch.separation.views import NOBODY, VIEW_COLUMNS, cut_view, owner_map
from dronewatch.separation.window import best_window

MAX_EMITTERS = 16


class BurstSeparator(Separator):
    finds_bursts, view_columns = True, VIEW_COLUMNS

    @functools.cached_property
    def _grouper(self) -> Session:
        return session_for(self.network, self.provider)

    def separate(self, frame: Frame) -> Emitters:
        geometry, average = self.geometry, self.geometry.average
        power = flatten(frame.levels, average)
        bursts = find_bursts(power, average, spread_db(average))
        trains, membership = chain(bursts, power.shape)
        senders = group(trains, self._grouper)
        owners = np.append(senders, NOBODY)[membership]
        pixels = owner_map((len(power), power.shape[1]), bursts, owners)

        count = senders.max(initial=NOBODY) + 1
        views = np.empty((count, len(power), VIEW_COLUMNS), np.uint8)
        for emitter in range(count):
            own, window = trains[senders == emitter], slice(None)
            if power.shape[1] > geometry.fft:
                window, own = best_window(own, geometry.fft, power.shape[1])
            shown = np.ascontiguousarray(power[:, window]), np.ascontiguousarray(pixels[:, window])
            views[emitter] = cut_view(*shown, emitter, own)

        bursts, owners = bursts[owners != NOBODY], owners[owners != NOBODY]
        areas = (bursts[:, STOP] - bursts[:, START]) * (bursts[:, HIGH] - bursts[:, LOW])
        energies = areas * (10 ** (bursts[:, LEVEL] / 10) - 1)
        snr_db = 10 * np.log10(np.bincount(owners, energies) / np.bincount(owners, areas))
        boxes = bursts[:, [START, STOP, LOW, HIGH]].astype(np.int32)
        return Emitters(views, snr_db.astype(np.float32), boxes, owners)


def group(trains: Trains, grouper: Session) -> NDArray[np.int64]:
    """Each train's emitter, numbered from the strongest, or NOBODY for a by-product."""
    senders = np.full(len(trains), NOBODY)
    if len(trains) == 0:
        return senders
    (real,), (same,) = grouper.run(None, {"input": trains[None]})
    kept = np.flatnonzero(real > 0)
    clusters = np.zeros(len(kept), int)
    if len(kept) > 1:
        apart = (1 - np.tanh(same[np.ix_(kept, kept)] / 2)) / 2
        tree = hierarchy.linkage(squareform(apart, checks=False), "average")
        clusters = hierarchy.fcluster(tree, 0.5, "distance")
    for emitter, cluster in enumerate(list(dict.fromkeys(clusters))[:MAX_EMITTERS]):
        senders[kept[clusters == cluster]] = emitter
    return senders
