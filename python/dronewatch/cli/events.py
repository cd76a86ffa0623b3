"""`dronewatch events`: what a site has heard."""

import logging
import signal
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dronewatch.cli.options import SiteArgument
from dronewatch.cli.tables import print_rows

if TYPE_CHECKING:
    from dronewatch.history.records import KeptEvent

log = logging.getLogger(__name__)

ON_A_TERMINAL = 50


def events(
    site: SiteArgument,
    since: Annotated[
        str | None, Option(help="As 12h or 7d ago, or 2027-01-31T22:00.", metavar="TIME")
    ] = None,
    until: Annotated[str | None, Option(help="The same, for the end.", metavar="TIME")] = None,
    label: Annotated[
        list[str] | None, Option(help="A class, or unknown. Repeat it.", metavar="CLASS")
    ] = None,
    band: Annotated[
        list[str] | None,
        Option("--band", help="As 2.4 or 2400-2420MHz. Repeat it.", metavar="BAND"),
    ] = None,
    sensor: Annotated[
        list[str] | None, Option(help="A sensor's name. Repeat it.", metavar="NAME")
    ] = None,
    last: Annotated[
        int | None,
        Option(
            min=1,
            max=10**6,
            help="Only the newest so many.",
            metavar="N",
            show_default=f"{ON_A_TERMINAL} on a terminal, else all",
        ),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
) -> None:
    """List the events in a site's history: a table on a terminal, else JSON Lines."""
    from dronewatch.history.export import as_csv, as_json_lines
    from dronewatch.history.filters import Filter
    from dronewatch.history.gaps import Hearing
    from dronewatch.history.reader import History
    from dronewatch.history.words import heard_for

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as under `| head`
    wanted, history = Filter.parse(since, until, label, band, sensor), History(site)
    is_table = sys.stdout.isatty() and not csv
    most = last or (ON_A_TERMINAL if is_table else None)
    found = history.latest(wanted, most)[::-1] if most else history.each(wanted)
    if not is_table:
        sys.stdout.buffer.writelines(map(str.encode, (as_csv if csv else as_json_lines)(found)))
        return
    if rows := _rows(found):
        print_rows(rows)
    if not rows or (not last and len(rows) == most):
        log.info(
            f"These are the newest {most}. For more, give --last." if rows else "No event fits."
        )
    log.info("%s", heard_for(Hearing.of(history, wanted)))


def _rows(events: Iterable["KeptEvent"]) -> list[dict[str, object]]:
    from dronewatch.history.export import local
    from dronewatch.history.words import band, duration
    from dronewatch.outputs.text import link_name

    return [
        {
            "start": f"{local(one.start):%Y-%m-%d %H:%M:%S %Z}",
            "length": duration(one.end - one.start),
            "link": link_name(one.label, one.friendly),
            "band": band(one),
            "peak": f"{one.peak_snr_db:.0f} dB",
            "sensor": one.sensor,
            "ending": one.ending or "on the air",
        }
        for one in events
    ]
