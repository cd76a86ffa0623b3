"""Print Discoveries' part on the pool, as HTML. The argument is the site."""

import sys

from dronewatch.console.responses import render
from dronewatch.core.defaults import MIN_SHOWN_CLUSTER
from dronewatch.errors import DronewatchError
from dronewatch.reports.review.cards import cards
from dronewatch.reports.review.figure import draw_entry
from dronewatch.reports.review.overview import Overview
from dronewatch.site import Site


def drawn(site: Site) -> bytes:
    # The version first: if it changes meanwhile, the buttons are refused and not misled.
    version, overview = site.version, Overview.of(site, MIN_SHOWN_CLUSTER)
    model, clusters = overview.model, overview.clusters
    return render(
        "parts/clusters.html",
        version=version,
        overview=overview,
        cards=cards(clusters, overview.classes + clusters, model),
        drawings={one: draw_entry(one, model) for one in overview.pictured if one in clusters},
        anchors={one: one.anchor for one in overview.classes + clusters},
        charts=overview.charts(),
    )


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(drawn(Site(sys.argv[1])))
    except (DronewatchError, OSError) as error:
        sys.exit(str(error))
