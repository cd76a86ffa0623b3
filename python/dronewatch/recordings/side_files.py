"""Descriptions that lie beside bare samples: Signal Hound's XML, and lists of settings."""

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
_RATE, _FREQ = "samp(?:le|ling)?_?rate", "cent(?:er|re)_?freq(?:uency)?"
_PLAIN_VALUE = (
    r"""["']? ?[=:] ?["']?(\d{1,13}(?:\.\d*)?(?:e\+?\d\d?)?)["']?\s{0,40}(?:[}#]|,\D|$)"""
)
_LEAST = 1e5  # a smaller number in another program's file has a unit that it does not say


def side_files(path: Path) -> list[Path]:
    """Those that share this file's name, whether or not they can be read."""
    suffixes = (one for suffix in SIDE_SUFFIXES for one in (suffix, suffix.upper()))
    return [side for suffix in suffixes if (side := path.with_suffix(suffix)).is_file()]


def facts_beside(path: Path) -> Facts:
    facts = Facts()
    readers: dict[str, Callable[[str], Facts]] = {".xml": _signal_hound, ".txt": _portapack}
    for side in side_files(path):
        reader = readers.get(side.suffix.lower(), _other_settings)
        if side.stat().st_size <= MOST_BYTES:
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
    def last(key: str) -> float | None:
        settings = (re.match(rf"(?i)\s*{key}\s*[=:]([^#;]+)", line) for line in text.splitlines())
        values = [hertz(one[1].strip(" \t\"'")) for one in settings if one]
        return values[-1] if values else None

    return Facts(last(_RATE), last(_FREQ))


def _other_settings(text: str) -> Facts:
    """JSON, YAML or INI, from any program. Only a plain number that has no rival counts."""

    def only(key: str) -> float | None:
        values = set(map(float, re.findall(rf"(?im)\b{key}{_PLAIN_VALUE}", text)))
        return values.pop() if len(values) == 1 and min(values) >= _LEAST else None

    return Facts(only(_RATE), only(_FREQ))
