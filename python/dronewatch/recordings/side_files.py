"""Descriptions that lie beside bare samples: Signal Hound's XML, and a PortaPack's text."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from dronewatch.core.units import hertz
from dronewatch.errors import DronewatchError
from dronewatch.recordings.facts import Facts

SIDE_SUFFIXES = (".xml", ".txt", ".json", ".yaml", ".yml", ".ini", ".meta", ".hdr")
MOST_BYTES = 2**22

_HOUND_TYPES = {"complex short": "cs16", "complex float": "cf32"}
_SETTING = re.compile(r"\s*(sample_rate|center_frequency)\s*[=:]([^#;]+)", re.IGNORECASE)


def side_files(path: Path) -> list[Path]:
    """Those that share this file's name, whether or not they can be read."""
    suffixes = (one for suffix in SIDE_SUFFIXES for one in (suffix, suffix.upper()))
    return [side for suffix in suffixes if (side := path.with_suffix(suffix)).is_file()]


def facts_beside(path: Path) -> Facts:
    facts = Facts()
    readers: dict[str, Callable[[str], Facts]] = {".xml": _signal_hound, ".txt": _portapack}
    for side in side_files(path):
        if (reader := readers.get(side.suffix.lower())) and side.stat().st_size <= MOST_BYTES:
            content = side.read_bytes()
            # An editor may have saved it in another of Unicode's encodings.
            text = content.decode(json.detect_encoding(content), errors="replace")
            try:
                facts = facts.over(reader(text))
            except DronewatchError as error:
                raise DronewatchError(f"in {side.name} beside it, {error}") from error
    return facts


def _signal_hound(text: str) -> Facts:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        if "SampleRate" not in text:  # another program's file
            return Facts()
        raise DronewatchError(f"the XML is broken ({error}). Correct or remove it.") from error
    rate, freq, nanos, kind = (
        root.findtext(f"{{*}}{tag}", "").strip()
        for tag in ("SampleRate", "CenterFrequency", "EpochNanos", "DataType")
    )
    if not (rate and kind):
        return Facts()
    if kind.lower() not in _HOUND_TYPES:
        raise DronewatchError(
            f"the DataType {kind!r:.60} is unknown. It can be Complex Short or Complex Float."
        )
    time = float(nanos) / 1e9 if nanos.isdecimal() else None
    return Facts(hertz(rate), hertz(freq) if freq else None, time, _HOUND_TYPES[kind.lower()])


def _portapack(text: str) -> Facts:
    settings = filter(None, map(_SETTING.match, text.splitlines()))
    found = {one[1].lower(): hertz(one[2].strip(" \t\"'")) for one in settings}
    return Facts(found.get("sample_rate"), found.get("center_frequency"))
