"""The commands that carry out a decision, quoted for a POSIX shell."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from dronewatch.core.records import as_text
from dronewatch.recognition.model import Model
from dronewatch.reports.review.entries import Entry


def commands(site: Path, entry: Entry, model: Model) -> Iterator[tuple[str, str]]:
    """Each with its purpose."""
    folder = as_text(str(site))

    def edit(verb: str, *others: str) -> str:
        names = [entry.label, *others]
        not_options = ["--"] * any(name.startswith("-") for name in names)
        return shlex.join(["dronewatch", "classes", folder, verb, *not_options, *names])

    if entry.number is None:
        size = str(entry.size_to_learn)
        yield "Learn it now", shlex.join(["dronewatch", "learn", folder, "--min-size", size])
        return
    yield "Name it as a drone", edit("name", "NAME")
    if model.gate.keeps_examples:  # or no class can grow
        # None is suggested: being heard together does not make two links one aircraft.
        yield "Merge it", edit("merge", "OTHER")
    if entry.kind != "friendly":
        yield "Mark it as friendly", edit("friendly")
    if entry.kind != "ambient":
        yield "Mark it as ambient", edit("ambient")
    yield "Remove it", edit("remove")
