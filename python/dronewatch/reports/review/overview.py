"""A site's classes and its pool together: the clusters that wait, the map and the curve."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from dronewatch.discovery.clustering import Clustering, Curve, cluster
from dronewatch.discovery.new_classes import still_unknown
from dronewatch.recognition.model import Model
from dronewatch.reports.html import BLUE, ORANGE, chart, picture
from dronewatch.reports.review import entries, tsne
from dronewatch.reports.review.entries import Entry
from dronewatch.site import Site
from dronewatch.site.pool import Pooled

# Pictures are most of a page's size and time. The rest get their facts only.
PICTURED_CLASSES, PICTURED_CLUSTERS = 20, 8
# A model's classes are limited, but a pool can hold thousands of small clusters.
MOST_CLUSTERS = 100


class Charts(NamedTuple):
    groups: list[tsne.Group]
    captions: list[tsne.Caption]
    curve: Curve | None
    curve_picture: str | None
    size: tuple[int, int] = tsne.WIDTH, tsne.HEIGHT


class Overview(NamedTuple):
    model: Model
    min_size: int
    pool: Pooled
    clustering: Clustering
    classes: list[Entry]
    clusters: list[Entry]

    @classmethod
    def of(cls, site: Site, min_size: int) -> "Overview":
        """It takes no lock and changes nothing, so `watch` goes on learning meanwhile."""
        model = site.model()
        classes, pool = entries.listed_classes(site, model), site.pool.read(model, store=False)
        # Comparing a full pool with every example takes seconds. What clusters is compared anyway.
        if not model.gate.keeps_examples:
            pool = still_unknown(pool, model)
        clustering = cluster(pool, model, min_size)
        clusters = list(islice(entries.waiting(site, pool, clustering), MOST_CLUSTERS))
        return cls(model, min_size, pool, clustering, classes, clusters)

    @property
    def waiting(self) -> int:
        return sum(one.joins is None for one in self.clustering.clusters)

    @property
    def pictured(self) -> list[Entry]:
        return self.classes[:PICTURED_CLASSES] + self.clusters[:PICTURED_CLUSTERS]

    def charts(self) -> Charts:
        with ThreadPoolExecutor() as aside:
            mapped, curve = aside.submit(self._mapped), self._curve()
            drawn, groups = _curve_picture(curve), mapped.result()
        return Charts(groups, tsne.captions(groups), curve, drawn)

    def _mapped(self) -> list[tsne.Group]:
        is_stray = np.ones(len(self.pool.ids), bool)
        for one in self.clustering.clusters:
            is_stray[one.members] = one.joins is not None
        return tsne.mapped(self.pictured, self.pool.only(is_stray), self.model)

    def _curve(self) -> Curve | None:
        """Learning empties the pool, and then the pool alone would make a flat curve."""
        model, min_size, pool, clustering, *_ = self
        links = (one for one in self.pictured if one.kind != "ambient")
        if put_back := [one.number for one in links if one.number is not None]:
            return entries.curve_with(put_back, pool, clustering, model, min_size)
        return clustering.curve


def _curve_picture(curve: Curve | None) -> str | None:
    if curve is None or not any(height for _, height in curve.points):
        return None
    (places, heights), axes = zip(*curve.points, strict=True), chart(curve.across, curve.up)
    axes.plot(
        places, heights, ".-", color=BLUE, drawstyle="steps-mid" if curve.counts else "default"
    )
    (axes.yaxis if curve.counts else axes.xaxis).set_major_locator(MaxNLocator(integer=True))
    if curve.counts:
        axes.set_ylim(0, 1.15 * max(heights))
    axes.axvline(curve.chosen, color=ORANGE, linestyle="--", label=f"chosen: {curve.chosen:.3g}")
    axes.legend(frameon=False)
    return picture(axes)
