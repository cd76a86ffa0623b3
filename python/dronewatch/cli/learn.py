"""`dronewatch learn`: cluster a site's pool and learn the clusters."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from dronewatch.cli.options import MinSize
from dronewatch.defaults import MIN_CLUSTER

log = logging.getLogger(__name__)


def learn(
    site: Annotated[Path, typer.Argument(help="The site's folder.")],
    min_size: MinSize = MIN_CLUSTER,
) -> None:
    """Cluster a site's unknowns, and learn each cluster as a new class."""
    from dronewatch import learning
    from dronewatch.site import Site

    opened = Site(site)
    learned = learning.learn(opened, min_size)
    if not sys.stdout.isatty():
        for label, frames in learned.items():
            print(json.dumps({"label": label, "frames": frames}))
    if not learned:
        log.info("No cluster of %d frames or more.", min_size)
    log.info(
        "The site is at version %d, with %d unknowns in its pool.", opened.version, opened.pool_size
    )
