"""`dronewatch learn`: cluster a site's pool, learn the clusters, and fine-tune."""

import json
import sys
from typing import Annotated

from typer import Context, Option

import dronewatch
from dronewatch.cli.options import LEARNING, MinSize, SiteArgument, TuneSeconds
from dronewatch.core.defaults import MIN_CLUSTER, Budget

USUAL = Budget()


def learn(
    context: Context,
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
    for one in dronewatch.learn(**context.params):
        if not sys.stdout.isatty():
            print(json.dumps(one._asdict()), flush=True)
