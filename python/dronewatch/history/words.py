"""An event's figures, for a person to read."""

from dronewatch.core.units import megahertz
from dronewatch.history.gaps import Hearing
from dronewatch.history.records import KeptEvent

UNITS = ("d", 86_400), ("h", 3600), ("min", 60), ("s", 1)


def band(event: KeptEvent) -> str:
    return f"{megahertz(event.freq_low_hz, event.freq_high_hz)} MHz"


def heard_for(hearing: Hearing) -> str:
    whole = duration(hearing.until - hearing.since)
    if not hearing.gaps:
        return f"A radio could hear throughout those {whole}."
    if hearing.gaps == [(hearing.since, hearing.until)]:
        return "No radio could hear at any of that time."
    return f"No radio could hear for {duration(hearing.unheard)} of those {whole}."


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{max(seconds, 0):.1f} s"
    left, parts = round(seconds), list[str]()
    for unit, size in UNITS:
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count} {unit}")
    return " ".join(parts[:2])
