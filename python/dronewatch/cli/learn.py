"""`dronewatch learn`: cluster a site's pool, learn the clusters, and fine-tune."""

import json
import logging
import sys
from typing import Annotated

from typer import Option

from dronewatch.cli.options import LEARNING, MinSize, SiteArgument, TuneSeconds
from dronewatch.core.defaults import MIN_CLUSTER, Budget

log = logging.getLogger(__name__)

USUAL = Budget()


def learn(
    site: SiteArgument,
    min_size: MinSize = MIN_CLUSTER,
    tune_seconds: TuneSeconds = USUAL.seconds,
    old_max: Annotated[
        int, Option(min=0, help="Frames of each old class to replay.", rich_help_panel=LEARNING)
    ] = USUAL.old_max,
    new_max: Annotated[
        int, Option(min=2, help="Frames of each new class to train on.", rich_help_panel=LEARNING)
    ] = USUAL.new_max,
    total_max: Annotated[
        int, Option(min=2, help="Frames to train on in all.", rich_help_panel=LEARNING)
    ] = USUAL.total_max,
) -> None:
    """Cluster a site's unknowns, and learn each cluster as a new class."""
    from dronewatch.discovery.new_classes import discover
    from dronewatch.discovery.replay import tune
    from dronewatch.site import Site
    from dronewatch.training.settings import has_pytorch

    opened = Site(site)
    learned = discover(opened, min_size)
    if not sys.stdout.isatty():
        for one in learned:
            print(json.dumps(one._asdict()), flush=True)
    if not learned:
        log.info("No new link is in %d frames or more.", min_size)
    if tune_seconds and has_pytorch():
        tune(opened, Budget(tune_seconds, old_max, new_max, total_max))
    log.info(
        "The site is at version %d, with %d unknowns in its pool.", opened.version, len(opened.pool)
    )
