"""What `review` shows of the classes, kept until the model changes, because it is slow to make."""

import functools
from typing import NamedTuple

from dronewatch.recognition.model import Model
from dronewatch.reports.review.cards import Card, cards
from dronewatch.reports.review.entries import Entry, listed_classes
from dronewatch.reports.review.figure import entry_svg
from dronewatch.site import Site

ON_A_PAGE = 10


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
        self._site = site
        self._entries = functools.lru_cache(1)(self._read_entries)
        self._pages = functools.lru_cache(4)(self._read_page)

    def classes(self, page: int) -> Classes:
        return self._pages(self._site.version, page)

    def figure(self, label: str) -> str | None:
        model, everything = self._entries(self._site.version)
        return next((entry_svg(one, model) for one in everything if one.label == label), None)

    def _read_page(self, version: int, page: int) -> Classes:
        model, everything = self._entries(version)
        shown = everything[(page - 1) * ON_A_PAGE : page * ON_A_PAGE]
        return Classes(model, cards(shown, everything, model), everything)

    def _read_entries(self, _version: int) -> tuple[Model, list[Entry]]:
        model = self._site.model()
        return model, listed_classes(self._site, model)
