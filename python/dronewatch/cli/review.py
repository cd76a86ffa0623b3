"""`dronewatch review`: a page on which a person decides what each discovered class is."""

import gc
import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from dronewatch.cli.options import SiteArgument
from dronewatch.core.defaults import MIN_SHOWN_CLUSTER
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

SIGNATURE = b'<meta name="generator" content="dronewatch review">'


def review(
    site: SiteArgument,
    out: Annotated[
        Path, Option(help="The page. It replaces only an earlier review.", metavar="FILE")
    ] = Path("review.html"),
    min_size: Annotated[
        int, Option(min=2, help="The fewest frames of a cluster in the pool that is shown.")
    ] = MIN_SHOWN_CLUSTER,
) -> None:
    """Write an HTML page of what a site has discovered, to name, merge or remove each class."""
    gc.disable()  # it would take a tenth of this short process's time, and free next to nothing
    from dronewatch.reports.html import write_page
    from dronewatch.reports.review.page import page
    from dronewatch.site import Site

    opened = Site(site)
    _check_out(out)
    write_page(out, page(opened, min_size))
    log.info("Wrote %s. Open it in a browser.", out)


def _check_out(out: Path) -> None:
    if not out.resolve().parent.is_dir():
        raise DronewatchError(f"Cannot write {out}. Give --out a file in a folder that exists.")
    if out.exists() and not _is_review(out):
        raise DronewatchError(f"{out} exists, and is not a review page. Give --out another name.")


def _is_review(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(1024)
