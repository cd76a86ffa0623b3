"""Learn what a site has pooled: discover, then fine-tune."""

import logging
from pathlib import Path

from pydantic import NonNegativeFloat, NonNegativeInt

from dronewatch.core.defaults import MIN_CLUSTER, Budget
from dronewatch.core.pytorch import has_pytorch
from dronewatch.core.validation import AtLeastTwo, public
from dronewatch.discovery.new_classes import Learned, discover
from dronewatch.discovery.replay import tune
from dronewatch.site.folder import Site

log = logging.getLogger(__name__)

USUAL = Budget()


@public
def learn(
    site: Path | str | Site,
    min_size: AtLeastTwo = MIN_CLUSTER,
    *,
    tune_seconds: NonNegativeFloat = USUAL.seconds,
    old_max: NonNegativeInt = USUAL.old_max,
    new_max: AtLeastTwo = USUAL.new_max,
    total_max: AtLeastTwo = USUAL.total_max,
) -> list[Learned]:
    """Make a class of each new link that is in `min_size` frames of the pool, and return them.

    With PyTorch, the encoder is then fine-tuned, and the result is kept only if it is better.
    """
    site = site if isinstance(site, Site) else Site(site)
    if not (learned := discover(site, min_size)):
        log.info("No new link is in %d frames or more.", min_size)
    if tune_seconds and has_pytorch():
        tune(site, Budget(tune_seconds, old_max, new_max, total_max))
    log.info(
        "The site is at version %d, with %d unknowns in its pool.", site.version, len(site.pool)
    )
    return learned
