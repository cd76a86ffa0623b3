"""`dronewatch models`: a site's versions, and going back to one."""

from typing import Annotated

from typer import Option

from dronewatch.cli.options import SiteArgument
from dronewatch.cli.tables import print_rows


def models(
    site: SiteArgument,
    rollback: Annotated[
        int | None, Option(help="Make this version the current model again.", metavar="VERSION")
    ] = None,
) -> None:
    """List a site's model versions with what changed, or go back to one."""
    from dronewatch.site import Site

    opened = Site(site)
    if rollback is not None:
        opened.roll_back(rollback)
        return
    print_rows(opened.version_list())
