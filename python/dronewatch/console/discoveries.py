"""What `review` shows, kept for as long as it holds, because it takes seconds to make."""

import functools
import threading
import time
from typing import NamedTuple

from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.recognition.model import Model
from dronewatch.reports.review.cards import Card, cards
from dronewatch.reports.review.entries import Entry, listed_classes
from dronewatch.reports.review.figure import draw_entry, entry_svg
from dronewatch.reports.review.overview import Charts, Overview
from dronewatch.site import Site

ON_A_PAGE = 10
POOL_SECONDS = 30  # for which a pool that goes on filling is not clustered again


class Classes(NamedTuple):
    model: Model
    cards: list[Card]
    everything: list[Entry]  # on all pages

    @property
    def pages(self) -> int:
        return -(-len(self.everything) // ON_A_PAGE)


class Pool(NamedTuple):
    overview: Overview
    cards: list[Card]
    drawings: dict[Entry, str | None]
    charts: Charts


class Discoveries:
    def __init__(self, site: Site) -> None:
        self._site, self._clustering = site, threading.Lock()
        self._entries = functools.lru_cache(1)(self._read_entries)
        self._pages = functools.lru_cache(4)(self._read_page)
        self._pool: tuple[tuple[int, int], float, Pool] | None = None

    def classes(self, page: int) -> Classes:
        return self._pages(self._site.version, page)

    def figure(self, label: str) -> str | None:
        model, everything = self._entries(self._site.version)
        return next((entry_svg(one, model) for one in everything if one.label == label), None)

    def pool(self) -> Pool:
        with self._clustering:
            state = self._site.version, len(self._site.pool)
            if self._pool:
                before, made_at, pool = self._pool
                is_recent = time.monotonic() - made_at < POOL_SECONDS
                if before == state or (before[0] == state[0] and is_recent):
                    return pool
            overview = Overview.of(self._site, MIN_CLUSTER // 2)
            model, clusters = overview.model, overview.clusters
            drawings = {one: draw_entry(one, model) for one in overview.pictured if one in clusters}
            waiting = cards(clusters, overview.classes + clusters, model)
            pool = Pool(overview, waiting, drawings, overview.charts())
            self._pool = state, time.monotonic(), pool
            return pool

    def _read_page(self, version: int, page: int) -> Classes:
        model, everything = self._entries(version)
        shown = everything[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]
        return Classes(model, cards(shown, everything, model), everything)

    def _read_entries(self, _version: int) -> tuple[Model, list[Entry]]:
        model = self._site.model()
        return model, listed_classes(self._site, model)
