"""Put a site's review together. It takes no lock, so `watch` goes on learning meanwhile."""

import time
from itertools import islice
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from dronewatch.core.records import as_text
from dronewatch.discovery.clustering import Curve, cluster
from dronewatch.discovery.new_classes import still_unknown
from dronewatch.recognition.model import Model
from dronewatch.recognition.naming import DISCOVERED
from dronewatch.reports.html import BLUE, ORANGE, chart, picture, render
from dronewatch.reports.review import entries, measures, tsne
from dronewatch.reports.review.commands import commands
from dronewatch.reports.review.cooccurrence import Companion, companions
from dronewatch.reports.review.entries import Entry, Nearest
from dronewatch.reports.review.figure import LINK_COLOURS, draw_entry
from dronewatch.reports.review.measures import Fact
from dronewatch.reports.review.views import burst_sizes
from dronewatch.site import Site
from dronewatch.site.discoveries import Discovery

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
    figure: str | None
    nearest: list[Nearest]
    companions: list[Companion]
    commands: list[tuple[str, str]]


def page(site: Site, min_size: int) -> str:
    version, model = site.version, site.model()
    classes = entries.listed_classes(site, model)
    pool = site.pool.read(model)
    # Comparing a full pool with every example takes seconds. What clusters is compared anyway.
    if not model.gate.keeps_examples:
        pool = still_unknown(pool, model)
    clustering = cluster(pool, model, min_size)
    clusters = list(islice(entries.waiting(site, pool, clustering), MOST_CLUSTERS))
    is_stray = np.ones(len(pool.ids), bool)
    for one in clustering.clusters:
        is_stray[one.members] = one.joins is not None

    pictured = classes[:PICTURED_CLASSES] + clusters[:PICTURED_CLUSTERS]
    # What is still to decide comes before what has been decided.
    everything = sorted(classes + clusters, key=lambda one: one.kind in ("drone", "ambient"))
    cards = [
        _card(site, model, entry, heard_with, entry in pictured)
        for entry, heard_with in zip(everything, companions(everything, model), strict=True)
    ]
    # Learning empties the pool, and then the pool alone would make a flat curve.
    put_back = [one.number for one in pictured if one.number is not None and one.kind != "ambient"]
    again = clustering
    if put_back:
        again = entries.clustered_again(put_back, pool, clustering, model, min_size)
    groups = tsne.mapped(pictured, pool.only(is_stray), model)
    return render(
        "review.html",
        title=f"Review of {as_text(site.folder.resolve().name)}",
        written=measures.utc(time.time()),
        version=version,
        has_bursts=model.separator.finds_bursts,
        waiting=sum(one.joins is None for one in clustering.clusters),
        pooled=len(pool.ids),
        min_size=min_size,
        cards=cards,
        anchors={entry: f"link-{place}" for place, entry in enumerate(everything, 1)},
        pictured=pictured,
        discovered=DISCOVERED,
        link_colours=LINK_COLOURS,
        tsne=tsne,
        groups=groups,
        curve=again.curve,
        curve_picture=_curve_picture(again.curve),
    )


def _card(
    site: Site, model: Model, entry: Entry, heard_with: list[Companion], pictured: bool
) -> Card:
    nearest = entries.nearest_known(entry, model)
    hosts: list[str] = []
    if model.gate.keeps_examples:  # or no class can grow
        hosts = [one.label for one in heard_with if one.is_class] or ["OTHER"]
    return Card(
        entry,
        [_link(one, model) for one in entry.links],
        draw_entry(entry, model) if pictured else None,
        nearest,
        heard_with,
        list(commands(site.folder, entry, hosts)),
    )


def _link(found: Discovery, model: Model) -> Link:
    heard = measures.comparable(found.heard)
    facts = list(measures.band(heard))
    if found.views and model.separator.finds_bursts:
        sizes = [burst_sizes(model.stored_view(one)) for one in found.views]
        facts += measures.bursts(sizes, measures.pixel_of(heard, model.geometry))
    facts += measures.strength(heard)
    if found.stability is not None:
        facts.append(Fact("Stability", f"{found.stability:.2f}", "from 0 to 1"))
    when = f"{measures.count(heard)} {measures.occasion(heard)}" if heard else None
    return Link(found.id, when, facts)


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
