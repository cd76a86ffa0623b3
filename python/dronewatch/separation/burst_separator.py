"""The default separator: find bursts, chain them into trains, and group those by sender."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.inference import Session, session_for
from dronewatch.frames.frame import Frame
from dronewatch.frames.noise import Levels, Power, column_floors
from dronewatch.separation.base import Emitters, Separator
from dronewatch.separation.bursts import HIGH, LEVEL, LOW, START, STOP, Bursts, find_bursts
from dronewatch.separation.cells import Cells, detector_input
from dronewatch.separation.floor import over_noise
from dronewatch.separation.grouping import group
from dronewatch.separation.trains import Trains, chain
from dronewatch.separation.views import NOBODY, VIEW_COLUMNS, cut_view, owner_map
from dronewatch.separation.window import best_window


class Found(NamedTuple):
    power: Power
    bursts: Bursts
    trains: Trains
    membership: NDArray[np.int64]  # each burst's train
    cells: Cells = np.empty((0, 0, 0), np.float32)


class BurstSeparator(Separator):
    finds_bursts, view_columns = True, VIEW_COLUMNS

    @functools.cached_property
    def _sessions(self) -> tuple[Session, Session]:
        return session_for(self.detector, self.provider), session_for(self.grouper, self.provider)

    def separate(self, frame: Frame) -> Emitters:
        detector, grouper = self._sessions
        found = detect(frame.levels, self.geometry.average, detector)
        return draw(found, *group(found.trains, grouper), self.geometry.fft, self.ambient_above)


def detect(levels: Levels, average: int, detector: Session) -> Found:
    floors = column_floors(levels, average)
    ((cells,),) = detector.run(None, {"input": detector_input(levels, floors)[None]})
    power = over_noise(levels, floors, cells)
    bursts = find_bursts(cells, power)
    return Found(power, bursts, *chain(bursts, levels.shape), cells)


def draw(
    found: Found, senders: NDArray[np.int64], ambience: NDArray[np.float32], span: int, most: float
) -> Emitters:
    """`span` is the columns of the model's own frames, and `most` the highest ambience wanted."""
    power, bursts, trains, membership, _ = found
    owners = np.append(senders, NOBODY)[membership]
    pixels = owner_map((len(power), power.shape[1]), bursts, owners)
    wanted = np.flatnonzero(ambience <= most)
    views = np.empty((len(wanted), len(power), VIEW_COLUMNS), np.uint8)
    for view, emitter in zip(views, wanted, strict=True):
        own, window = trains[senders == emitter], slice(None)
        if power.shape[1] > span:
            window, own = best_window(own, span, power.shape[1])
        shown = np.ascontiguousarray(power[:, window]), np.ascontiguousarray(pixels[:, window])
        view[:] = cut_view(*shown, emitter, own)

    kept = np.append(ambience <= most, False)[owners]
    bursts, owners = bursts[kept], wanted.searchsorted(owners[kept])
    areas = (bursts[:, STOP] - bursts[:, START]) * (bursts[:, HIGH] - bursts[:, LOW])
    energies = areas * 10 ** (bursts[:, LEVEL] / 10)
    snr_db = 10 * np.log10(np.bincount(owners, energies) / np.bincount(owners, areas))
    boxes = bursts[:, [START, STOP, LOW, HIGH]].astype(np.int32)
    return Emitters(views, snr_db.astype(np.float32), ambience[wanted], boxes, owners)
