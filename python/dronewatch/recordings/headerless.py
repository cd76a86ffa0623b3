"""Bare samples, in a file or a pipe: only the name, a side file and the options describe them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.file_names import facts_in_name, words_in_name
from dronewatch.recordings.gnuradio_header import is_header
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.pipes import read_pipe
from dronewatch.recordings.probing import check_type
from dronewatch.recordings.recording import Capture, Recording, plausible_time
from dronewatch.recordings.sample_types import FORMATS, SHORT_TYPES, USUAL_FORMATS, real_valued
from dronewatch.recordings.sdriq import is_sdriq
from dronewatch.recordings.side_files import facts_beside, side_files
from dronewatch.recordings.signatures import refuse_other_kinds
from dronewatch.recordings.single_run import open_run

# Real-valued by custom, but I/Q in a name that SatDump or gamutRF made.
REAL_SUFFIXES = {"f32": "cf32", "f64": "cf64", "s16": "cs16", "s8": "cs8", "u8": "cu8"}


def open_headerless(source: str, path: Path, hints: Hints) -> Recording:
    layout, facts, hints = _describe(path, facts_beside(path), hints)
    return open_run(source, path, range(path.stat().st_size), layout, facts, hints)


def open_pipe(source: str, hints: Hints) -> Recording:
    layout, facts, hints = _describe(Path(source), Facts(), hints)
    layout = replace(layout, check=partial(_check_start, layout.component))
    rate = hints.settle_rate(facts.rate)
    capture = Capture(0, None, hints.settle_freq(facts.freq, rate), plausible_time(facts.time))
    return Recording(source, rate, [capture], partial(read_pipe, source, layout))


def _describe(path: Path, beside: Facts, hints: Hints) -> tuple[Layout, Facts, Hints]:
    """What the input states, and the options with their gaps filled from the words in its name."""
    suffix, named = path.suffix[1:].lower(), facts_in_name(path.name)
    implied = REAL_SUFFIXES.get(suffix) if named.rate else None
    facts = beside.over(Facts(format=suffix if suffix in SHORT_TYPES else implied)).over(named)
    words = words_in_name(path.name)
    format_name = facts.format or hints.format or words.format
    if format_name is None and suffix in REAL_SUFFIXES:
        raise real_valued(f"going by the suffix {path.suffix}", "If it is I/Q, give --format.")
    hints = hints.filled_from(words)
    rate = facts.rate or hints.rate
    if format_name is None:
        rate_too = "" if rate else ", and the sample rate with --rate"
        raise DronewatchError(
            f"it does not say its sample type. Give it with --format ({USUAL_FORMATS}){rate_too}."
            + _unread_beside(path)
        )
    if rate is None:
        raise DronewatchError(
            "it does not say its sample rate. Give it with --rate." + _unread_beside(path)
        )
    return Layout(FORMATS[format_name.lower()], channel=hints.settle_channel(1)), facts, hints


def _unread_beside(path: Path) -> str:
    sides = side_files(path)
    return f" {sides[0].name} may say it, but not in a form that can be read." if sides else ""


def _check_start(component: np.dtype, head: bytes) -> None:
    refuse_other_kinds(head)
    if is_header(head) or is_sdriq(head):
        raise DronewatchError("it has a header of GNU Radio or SDRangel. Name the file itself.")
    check_type(component, head)
