"""When, where and with what an unknown was heard, as a site stores it."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, GetPydanticSchema
from typing_extensions import NotRequired, TypedDict

from dronewatch.core.arrays import sample_list
from dronewatch.core.bands import Band
from dronewatch.core.records import Json
from dronewatch.recognition.model import Freqs

Number = Annotated[float, Field(gt=-1e15, lt=1e15)]
Size = Annotated[int, Field(gt=0, lt=10**15)]


class _Keys(TypedDict):
    """Those of `Unknown.heard` that are read again."""

    __pydantic_config__ = ConfigDict(extra="allow")  # type: ignore[misc]

    source: str | None
    rows: Size
    columns: Size
    sample_start: Annotated[int, Field(gt=-(2**62), lt=2**62)] | None
    sample_count: Size | None
    time: float | None
    rate_hz: Annotated[Number, Field(gt=0)] | None
    freq_hz: Number | None
    freq_low_hz: Number | None
    freq_high_hz: Number | None
    mean_freq_hz: NotRequired[Number | None]
    snr_db: float | None
    beside: list[str]
    host: NotRequired[str | None]
    collided: NotRequired[float]


class _Framed(_Keys):
    frame: int


def _whole(heard: Any) -> Any:
    measured = "sample_count", "freq_low_hz", "freq_high_hz", "snr_db"
    if heard["rate_hz"] and any(heard[key] is None for key in measured):
        raise ValueError("a sighting has a rate, but not all that follows from one")
    return heard


Heard = Annotated[Json, GetPydanticSchema(lambda _, of: of(_Keys)), AfterValidator(_whole)]
# The same with the checksum of its frame, as a discovery keeps it.
Sighting = Annotated[Json, GetPydanticSchema(lambda _, of: of(_Framed)), AfterValidator(_whole)]


def freq_of(heard: Json) -> float:
    """Where its bursts lay on average, by which it was named. NaN if the centre is not known."""
    if not heard.get("freq_hz") or heard.get("freq_low_hz") is None:
        return np.nan
    # An older sighting has only its band.
    return heard.get("mean_freq_hz") or (heard["freq_low_hz"] + heard["freq_high_hz"]) / 2


def whereabouts(heard: Iterable[Json], bands: Iterable[Band], count: int) -> Freqs:
    """So many frequencies for a link's examples, which keep none: its sightings' and its bands'."""
    known = [*map(freq_of, heard), *((low + high) / 2 for low, high in bands)]
    return np.resize(sample_list(known, count) or [np.nan], count)
