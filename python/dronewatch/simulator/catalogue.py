"""Finds links: the shipped ones by name, and a user's own by path."""

import difflib
from functools import cache
from pathlib import Path

import yaml
from numpy.random import Generator
from pydantic import ValidationError

from dronewatch.errors import DronewatchError
from dronewatch.simulator.link import Link
from dronewatch.simulator.transmitter import Transmitter

CLUTTER_SNR_DB = (5, 35)


def load_links() -> dict[str, Link]:
    """Every shipped link, by name."""
    return dict(_shipped_links())


def find_link(name_or_path: str) -> Link:
    """The shipped link of that name, else the link in that file."""
    links = _shipped_links()
    if name_or_path in links:
        return links[name_or_path]
    if Path(name_or_path).is_file():
        return _read_link(Path(name_or_path))
    similar = difflib.get_close_matches(str(name_or_path), links)
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    raise DronewatchError(
        f"There is no link or link file '{name_or_path}'.{hint} "
        "`dronewatch simulate --list` shows the links."
    )


def link_of(transmitter: Transmitter) -> Link:
    return transmitter.link if isinstance(transmitter.link, Link) else find_link(transmitter.link)


def draw_link(link: Link, rng: Generator) -> Link:
    """`Link.drawn`, for a file that may be a user's: only its typical values were checked."""
    try:
        return link.drawn(rng)
    except ValidationError as error:
        raise _unusable(f"what was drawn for {link.name}", _first_problem(error)) from None


def uplink_of(transmitter: Transmitter, rng: Generator) -> Transmitter | None:
    """Its controller, if it asks for one."""
    if transmitter.uplink_snr_db is None:
        return None
    uplink = draw_link(link_of(transmitter), rng).uplink
    if uplink is None:
        raise DronewatchError(
            f"{transmitter.name} has no uplink. Leave that setting out, or add a second link."
        )
    return Transmitter(uplink, transmitter.uplink_snr_db, transmitter.start, transmitter.stop)


def clutter(rng: Generator, freq: float, rate: float) -> list[Transmitter]:
    """A random mix of the ambient links that fit a view, each as often as its file says."""
    return [
        Transmitter(link.name, snr_db=rng.uniform(*CLUTTER_SNR_DB))
        for link in _shipped_links().values()
        if link.kind == "ambient" and link.prevalence and link.fits(freq, rate)
        if rng.random() < link.prevalence
    ]


@cache
def _shipped_links() -> dict[str, Link]:
    paths = sorted(Path(__file__).with_name("links").glob("*.yaml"))
    return {path.stem: _read_link(path) for path in paths}


def _read_link(path: Path) -> Link:
    try:
        fields = yaml.safe_load(path.read_bytes())
        if isinstance(fields, dict):
            return Link.model_validate({**fields, "name": path.stem})
        problem = "it must hold fields such as family, kind, channels and rhythms"
    except (OSError, yaml.YAMLError) as error:
        problem = " ".join(str(error).split())
    except ValidationError as error:
        problem = _first_problem(error)
    raise _unusable(f"the link file {path}", problem)


def _first_problem(error: ValidationError) -> str:
    # Later entries mostly follow from the first, as a list that a bad item has left empty.
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'link'}: {first['msg']}"


def _unusable(what: str, problem: str) -> DronewatchError:
    return DronewatchError(f"Cannot use {what}: {problem}. See docs/simulator.md for the format.")
