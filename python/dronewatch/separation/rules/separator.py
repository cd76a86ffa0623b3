"""Find bursts by thresholds, chain them into trains, and group those by sender."""

import functools

import numpy as np

from dronewatch.core.inference import Session, session_for
from dronewatch.frames.frame import Frame
from dronewatch.frames.noise import spread_db
from dronewatch.separation.base import Emitters, Separator
from dronewatch.separation.burst_separator import Found, draw
from dronewatch.separation.grouping import senders_of
from dronewatch.separation.rules.bursts import LEVEL, find_bursts
from dronewatch.separation.rules.floor import flatten
from dronewatch.separation.rules.trains import chain
from dronewatch.separation.views import VIEW_COLUMNS


class RuleSeparator(Separator):
    finds_bursts, view_columns = True, VIEW_COLUMNS

    @functools.cached_property
    def _grouper(self) -> Session:
        return session_for(self.grouper, self.provider)

    def separate(self, frame: Frame) -> Emitters:
        average = self.geometry.average
        power = flatten(frame.levels, average)
        bursts = find_bursts(power, average, spread_db(average))
        trains, membership = chain(bursts, power.shape)
        senders = np.empty(0, np.int64)
        if len(trains):
            (real,), (same,) = self._grouper.run(None, {"input": trains[None]})
            senders = senders_of(trains[:, LEVEL], real, same)
        # The detector's tables begin with a region, and their levels leave the noise out.
        bursts[:, LEVEL] = 10 * np.log10(10 ** (bursts[:, LEVEL] / 10) - 1)
        bursts, trains = (np.pad(table, [(0, 0), (1, 0)]) for table in (bursts, trains))
        found = Found(power, bursts, trains, membership)
        ambience = np.zeros(senders.max(initial=-1) + 1, np.float32)
        return draw(found, senders, ambience, self.geometry.fft, self.ambient_above)
