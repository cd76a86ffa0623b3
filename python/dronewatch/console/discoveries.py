"""What `review` shows of the classes, kept until the model changes, because it is slow to make."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

from dronewatch.errors import DronewatchError
from dronewatch.recognition.model import Model
from dronewatch.reports.review.cards import Card, Link, cards
from dronewatch.reports.review.entries import Entry, listed_classes
from dronewatch.reports.review.figure import entry_svg
from dronewatch.site import Site

ON_A_PAGE = 10
LOOK_EVERY, PATIENCE = 1.0, 0.35  # seconds


def unreviewed(site: Site) -> int:
    return sum(one.kind == "unreviewed" for one in site.classes())


class Classes(NamedTuple):
    model: Model
    cards: list[Card]
    everything: list[Entry]  # on all pages

    @property
    def pages(self) -> int:
        return -(-len(self.everything) // ON_A_PAGE)


class Discoveries:
    def __init__(self, site: Site) -> None:
        self._site, self._turn = site, threading.Lock()
        self._loader = ThreadPoolExecutor(1)
        self._first: Classes | None = None  # the page, as it was last made
        self._measured: dict[str, Link] = {}
        self._entries = functools.lru_cache(1)(self._read_entries)
        self._pages = functools.lru_cache(4)(self._read_page)

    def classes(self, page: int) -> Classes:
        with self._turn:
            classes = self._pages(self._site.version, page)
            self._first = classes if page == 1 else self._first
            return classes

    def promptly(self, page: int) -> tuple[Classes, bool]:
        """And whether they are current. A new model that is slow to load holds up no page."""
        loading = self._loader.submit(self.classes, page)
        if page == 1 and self._first and not wait([loading], PATIENCE).done:
            return self._first, False
        return loading.result(), True

    def keep_ready(self, stopping: threading.Event) -> None:
        """Loads each new model, which takes longer than a page may."""
        while not stopping.wait(LOOK_EVERY):
            with suppress(DronewatchError, OSError):  # a page tells of it
                self.classes(1)

    def figure(self, label: str) -> str | None:
        model, everything = self._entries(self._site.version)
        return next((entry_svg(one, model) for one in everything if one.label == label), None)

    def _read_page(self, version: int, page: int) -> Classes:
        model, everything = self._entries(version)
        shown = everything[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]
        return Classes(model, cards(shown, everything, model, self._measured), everything)

    def _read_entries(self, _version: int) -> tuple[Model, list[Entry]]:
        model = self._site.model()
        # An id of the hub's stands for another class than the site's own did.
        for id in (id for link in model.classes if link.hub for id in link.ids):
            self._measured.pop(id, None)
        return model, listed_classes(self._site, model)
