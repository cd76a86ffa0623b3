"""What a hub's console shows that a sensor's does not."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dronewatch.core.bands import Band
from dronewatch.core.paths import HUB_DROPS, HUB_ID
from dronewatch.events.track import OTHER_BAND
from dronewatch.history.records import KeptEvent
from dronewatch.recognition.naming import OWN, is_id


def is_hub(site: Path) -> bool:
    return (site / HUB_ID).exists()


def dropped_messages(site: Path) -> dict[str, int]:
    """By their reason, since the hub started."""
    with suppress(OSError, ValueError):
        return dict(json.loads((site / HUB_DROPS).read_text()))
    return {}


def by_link(events: Iterable[KeptEvent]) -> list[list[KeptEvent]]:
    """The events of several sensors that hear one link, the strongest first."""
    links: list[list[KeptEvent]] = []
    for event in events:
        if link := next((one for one in links if _hear_one_link(event, one)), None):
            link.append(event)
        else:
            links.append([event])
    return [sorted(link, key=lambda one: -one.snr_db) for link in links]


def _hear_one_link(event: KeptEvent, others: list[KeptEvent]) -> bool:
    """Sensors on different parts of a band hear one hopper. Unknowns have only their place."""
    is_alike = (event.label, event.kind) == (others[0].label, others[0].kind)
    # Each sensor counts its own discoveries from 1.
    if not is_alike or is_id(event.label or "", [OWN]):
        return False
    if any(one.sensor == event.sensor for one in others):
        return False
    band, apart = Band(event.freq_low_hz, event.freq_high_hz), OTHER_BAND if event.label else 0
    return any(band.overlap(Band(one.freq_low_hz, one.freq_high_hz)) > -apart for one in others)
