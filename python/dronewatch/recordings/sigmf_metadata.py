"""The part of SigMF metadata that a reader needs. Every other field is left unchecked."""

import math
from datetime import datetime, timezone
from functools import partial
from itertools import islice
from pathlib import PureWindowsPath
from typing import IO, Annotated, Any

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from dronewatch.core.validation import Hertz
from dronewatch.errors import DronewatchError
from dronewatch.recordings.recording import plausible_time

MOST_BYTES, MOST_OBJECTS, MOST_VALUES = 2**28, 10**6, 10**7


def _as_label(value: Any) -> Any:
    return str(value).strip() if type(value) in (int, str) else value


def _rounded(value: Any) -> Any:
    """Labelling tools multiply a time by the rate."""
    return round(value) if isinstance(value, float) and math.isfinite(value) else value


Count = Annotated[int, BeforeValidator(_rounded), Field(ge=0, lt=2**63)]
Label = Annotated[str, BeforeValidator(_as_label)]
_CENTRE = AliasChoices("core:frequency", "core:center_frequency")
Frequency = Annotated[Hertz | None, Field(validation_alias=_CENTRE)]


class _Core(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: f"core:{name}", populate_by_name=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {key: value for key, value in fields.items() if value not in (None, "")}


class GlobalInfo(_Core):
    datatype: str
    sample_rate: Hertz | None = None
    frequency: Frequency = None  # misplaced: it belongs to a capture
    num_channels: int = Field(default=1, ge=1, le=4096)
    offset: Count = 0
    dataset: Annotated[str, Field(pattern=r"^[^\x00]+$")] | None = None
    trailing_bytes: Count = 0

    @field_validator("dataset")
    @classmethod
    def _drop_folders(cls, path: str) -> str | None:
        """Some tools leave a path of their own machine. The samples are only looked for beside."""
        return PureWindowsPath(path).name or None


class CaptureInfo(_Core):
    sample_start: Count = 0
    header_bytes: Count = 0
    sample_rate: Hertz | None = None  # misplaced: it is global
    frequency: Frequency = None
    started: datetime | None = Field(default=None, alias="core:datetime")

    @field_validator("started", mode="before")
    @classmethod
    def _refuse_bare_numbers(cls, value: object) -> object:
        # pydantic would take 20240102 for seconds since 1970.
        if value and ":" not in str(value):
            raise ValueError("expected a time such as 2024-01-02T12:00:00Z")
        return value or None

    @property
    def time(self) -> float | None:
        if self.started is None:
            return None
        # SigMF knows no zone but UTC, so a missing Z never means local time.
        zone = self.started.tzinfo or timezone.utc
        return plausible_time(self.started.replace(tzinfo=zone).timestamp())


class AnnotationInfo(_Core):
    sample_start: Annotated[int, BeforeValidator(_rounded)]
    sample_count: Count | None = None
    label: Label | None = None
    description: Label | None = None  # the label, in tools from before SigMF had one
    freq_lower_edge: Hertz | None = None
    freq_upper_edge: Hertz | None = None


class Metadata(BaseModel):
    info: GlobalInfo = Field(alias="global")
    captures: list[CaptureInfo] = []
    annotations: list[AnnotationInfo] = []

    @field_validator("captures", "annotations", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        """MATLAB and PowerShell write a list of one as that item, and an empty one as null."""
        return [value] if value and isinstance(value, dict) else value or []


def read_metadata(file: IO[bytes]) -> Metadata:
    # In pieces, because a read reserves all that it asks for.
    content = b"".join(islice(iter(partial(file.read, 2**20), b""), MOST_BYTES // 2**20 + 1))
    objects, values = content.count(b"{") + content.count(b"["), content.count(b",")
    if len(content) > MOST_BYTES or objects > MOST_OBJECTS or values > MOST_VALUES:
        raise DronewatchError(
            f"its SigMF metadata is over the limit of {MOST_BYTES // 2**20} MiB, or of"
            f" {MOST_OBJECTS:,} captures and annotations. Split the recording."
        )
    try:
        return Metadata.model_validate_json(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise DronewatchError("its SigMF metadata is not UTF-8. Save it as UTF-8.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = "/".join(map(str, fault["loc"]))
        if place and fault["type"] != "missing":
            place += f" = {fault['input']!r:.60}"
        raise DronewatchError(
            f"its SigMF metadata is invalid at {place or 'the top level'}: {fault['msg']}. "
            "Correct the .sigmf-meta file."
        ) from error
