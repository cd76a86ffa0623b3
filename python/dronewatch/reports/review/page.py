"""Put a site's review together. It takes no lock, so `watch` goes on learning meanwhile."""

import time
from itertools import islice
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from dronewatch.core.defaults import Recipe
from dronewatch.discovery.clustering.linkage import Clustering
from dronewatch.discovery.new_classes import cluster, still_unknown
from dronewatch.frames.frame import as_text
from dronewatch.recognition.model import Model
from dronewatch.reports.html import BLUE, ORANGE, chart, picture, render
from dronewatch.reports.review import entries, measures, tsne
from dronewatch.reports.review.commands import commands
from dronewatch.reports.review.cooccurrence import Companion, companions
from dronewatch.reports.review.entries import Entry, Nearest
from dronewatch.reports.review.figure import LINK_COLOURS, portrait
from dronewatch.reports.review.measures import Fact
from dronewatch.reports.review.views import burst_sizes
from dronewatch.site import Discovery, Site

# Pictures are most of the page's size and time. The rest get their facts and commands only.
PICTURED_CLASSES, PICTURED_CLUSTERS = 20, 8
# A model's classes are limited, but a pool can hold thousands of small clusters.
MOST_CLUSTERS = 100


class Link(NamedTuple):
    id: str
    heard: str | None
    facts: list[Fact]


class Card(NamedTuple):
    entry: Entry
    links: list[Link]
    portrait: str | None
    nearest: list[Nearest]
    companions: list[Companion]
    commands: list[tuple[str, str]]


def page(site: Site, min_size: int) -> str:
    version, model = site.version, site.model()
    classes = entries.discovered(site, model)
    pool = still_unknown(site.pool.read(model), model)
    clustering = cluster(pool, model, min_size)
    clusters = list(islice(entries.waiting(site, pool, clustering), MOST_CLUSTERS))
    is_stray = np.ones(len(pool.ids), bool)
    for one in clustering.clusters:
        is_stray[one.members] = one.joins is not None

    pictured = classes[:PICTURED_CLASSES] + clusters[:PICTURED_CLUSTERS]
    # What is still to decide comes before what has been decided.
    everything = sorted(classes + clusters, key=lambda one: one.kind in ("drone", "ambient"))
    cards = [
        _card(site, model, entry, company, entry in pictured)
        for entry, company in zip(everything, companions(everything, model), strict=True)
    ]
    # Learning empties the pool, and then the pool alone would make a flat curve.
    put_back = [one.number for one in pictured if one.number is not None and one.kind != "ambient"]
    again = entries.clustered_again(put_back, pool, model, min_size) if put_back else clustering
    groups = tsne.mapped(pictured, pool.only(is_stray), model)
    return render(
        "review.html",
        title=f"Review of {as_text(site.folder.resolve().name)}",
        written=measures.utc(time.time()),
        version=version,
        by_paper=model.recipe != Recipe.DEFAULT,
        waiting=sum(one.joins is None for one in clustering.clusters),
        pooled=len(pool.ids),
        min_size=min_size,
        cards=cards,
        anchors={entry: f"link-{place}" for place, entry in enumerate(everything, 1)},
        pictured=pictured,
        link_colours=LINK_COLOURS,
        tsne=tsne,
        groups=groups,
        curve=_curve(again, model.recipe, min_size),
    )


def _card(site: Site, model: Model, entry: Entry, company: list[Companion], pictured: bool) -> Card:
    nearest = entries.nearest_known(entry, model)
    hosts: list[str] = []
    if model.recipe == Recipe.DEFAULT:  # the paper's classes cannot grow
        hosts = [one.label for one in company if one.is_class] or ["OTHER"]
    return Card(
        entry,
        [_link(one, model) for one in entry.links],
        portrait(entry, model) if pictured else None,
        nearest,
        company,
        list(commands(site.folder, entry, hosts)),
    )


def _link(found: Discovery, model: Model) -> Link:
    heard = measures.comparable(found.heard)
    facts = list(measures.band(heard))
    # The paper's one "burst" is the whole frame.
    if found.views and model.recipe == Recipe.DEFAULT:
        sizes = [burst_sizes(model.stored_view(one)) for one in found.views]
        facts += measures.bursts(sizes, measures.pixel_of(heard, model.geometry))
    facts += measures.strength(heard)
    if found.stability is not None:
        facts.append(Fact("Stability", f"{found.stability:.2f}", "from 0 to 1"))
    when = f"{measures.count(heard)} {measures.occasion(heard)}" if heard else None
    return Link(found.id, when, facts)


def _curve(clustering: Clustering, recipe: Recipe, min_size: int) -> str | None:
    if not any(height for _, height in clustering.curve):
        return None
    places, heights = zip(*clustering.curve, strict=True)
    if recipe == Recipe.DEFAULT:
        axes = chart("Cut, in thresholds of the gate", f"Clusters of {min_size} frames or more")
        axes.plot(places, heights, ".-", color=BLUE, drawstyle="steps-mid")
        axes.set_ylim(0, 1.15 * max(heights))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes = chart("Number of clusters, k", "Composite score")
        axes.plot(places, heights, ".-", color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if (chosen := clustering.chosen) is not None:
        axes.axvline(chosen, color=ORANGE, linestyle="--", label=f"chosen: {chosen:.3g}")
        axes.legend(frameon=False)
    return picture(axes)
