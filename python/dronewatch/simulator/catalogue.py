"""Finds links: the shipped ones by name, and a user's own by path."""

import difflib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import yaml
from numpy.random import Generator
from pydantic import ValidationError

from dronewatch.errors import DronewatchError
from dronewatch.simulator.link import Link
from dronewatch.simulator.transmitter import Transmitter

CLUTTER_SNR_DB = (5, 35)
MOST_BYTES, MOST_VALUES, DEEPEST = 100_000, 20_000, 20  # of a user's link file


def load_links() -> dict[str, Link]:
    """Every shipped link, by name."""
    return dict(_shipped_links())


def find_link(name_or_path: str) -> Link:
    """The shipped link of that name, else the link in that file."""
    links = _shipped_links()
    if name_or_path in links:
        return links[name_or_path]
    if Path(name_or_path).is_file():
        return _read_link(Path(name_or_path), _load_checked)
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
    except (ValueError, OverflowError) as error:
        problem = _first_problem(error) if isinstance(error, ValidationError) else str(error)
        raise _unusable(f"what was drawn for {link.name}", problem) from None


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
    return {path.stem: _read_link(path, yaml.safe_load) for path in paths}


def _read_link(path: Path, load: Callable[[BinaryIO], Any]) -> Link:
    try:
        with path.open("rb") as file:
            fields = load(file)
        if isinstance(fields, dict):
            return Link.model_validate({**fields, "name": path.stem})
        problem = "it must hold fields such as family, kind, channels and rhythms"
    except ValidationError as error:
        problem = _first_problem(error)
    except (OSError, ValueError, OverflowError, yaml.YAMLError) as error:
        problem = " ".join(str(error).split())
    raise _unusable(f"the link file {path}", problem)


def _load_checked(file: BinaryIO) -> Any:
    """A few lines of YAML can expand without end, and a repeated key would win unseen."""
    if len(content := file.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise ValueError(f"it is longer than {MOST_BYTES:,} bytes")
    too_large = ValueError(f"it is over {DEEPEST} levels deep, or has over {MOST_VALUES:,} values")
    depth = 0
    for event in yaml.parse(content, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise too_large
        if getattr(event, "tag", None) and event.start_mark:
            raise ValueError(f"line {event.start_mark.line + 1} has a tag, which no field needs")
    nodes = [(yaml.compose(content, yaml.SafeLoader), 0)]
    for node, depth in nodes:  # with each alias written out
        if depth > DEEPEST or len(nodes) > MOST_VALUES:
            raise too_large
        if isinstance(node, yaml.SequenceNode):
            nodes += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            _refuse_repeats([key for key, _ in node.value])
            nodes += [(part, depth + 1) for pair in node.value for part in pair]
    return yaml.safe_load(content)


def _refuse_repeats(keys: list[yaml.Node]) -> None:
    seen = set()
    for key in keys:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen and key.value != "<<":
                raise ValueError(f"line {key.start_mark.line + 1} gives {key.value} a second time")
            seen.add(key.value)


def _first_problem(error: ValidationError) -> str:
    # Later entries mostly follow from the first, as a list that a bad item has left empty.
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'link'}: {first['msg']}"


def _unusable(what: str, problem: str) -> DronewatchError:
    return DronewatchError(f"Cannot use {what}: {problem}. See docs/simulator.md for the format.")
