"""Put a site's review together."""

import time
from concurrent.futures import ThreadPoolExecutor

from dronewatch.core.records import as_text
from dronewatch.recognition.naming import DISCOVERED
from dronewatch.reports.html import render
from dronewatch.reports.review import measures
from dronewatch.reports.review.cards import cards
from dronewatch.reports.review.commands import commands
from dronewatch.reports.review.figure import LINK_COLOURS, draw_entry
from dronewatch.reports.review.overview import Overview
from dronewatch.site import Site

# What the templates in review/ need, whichever page they are part of.
CONSTANTS = {"discovered": DISCOVERED, "link_colours": LINK_COLOURS}


def page(site: Site, min_size: int) -> str:
    version, overview = site.version, Overview.of(site, min_size)
    model = overview.model
    # What is still to decide comes before what has been decided.
    everything = sorted(overview.classes + overview.clusters, key=lambda one: one.is_decided)
    with ThreadPoolExecutor() as aside:
        charts, shown = aside.submit(overview.charts), cards(everything, everything, model)
        figures = {one: draw_entry(one, model) for one in overview.pictured}
    return render(
        "review.html",
        title=f"Review of {as_text(site.folder.resolve().name)}",
        written=measures.utc(time.time()),
        version=version,
        has_bursts=model.separator.finds_bursts,
        overview=overview,
        cards=shown,
        figures=figures,
        commands={one: list(commands(site.folder, one, model)) for one in everything},
        anchors={entry: f"link-{place}" for place, entry in enumerate(everything, 1)},
        charts=charts.result(),
        **CONSTANTS,
    )
