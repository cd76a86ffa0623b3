"""The commands that carry out a decision, quoted for a POSIX shell."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.core.records import as_text
from dronewatch.reports.review.entries import Entry


def commands(site: Path, entry: Entry, hosts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with its purpose. `hosts` are the classes that it might be merged into."""
    folder = as_text(str(site))

    def edit(verb: str, *others: str) -> str:
        names = [entry.label, *others]
        not_options = ["--"] * any(name.startswith("-") for name in names)
        return shlex.join(["dronewatch", "classes", folder, verb, *not_options, *names])

    if entry.number is None:
        size = min(max(len({one["frame"] for one in entry.heard}), 2), MIN_CLUSTER)
        yield "Learn it now", shlex.join(["dronewatch", "learn", folder, "--min-size", str(size)])
        return
    yield "Name it as a drone", edit("name", "NAME")
    for host in hosts:
        yield "Merge it", edit("merge", host)
    if entry.kind != "ambient":
        yield "Mark it as ambient", edit("ambient")
    yield "Remove it", edit("remove")
