"""The part of SigMF metadata that a reader needs. Every other field is left unchecked."""

from datetime import datetime, timezone
from typing import Annotated

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from dronewatch.errors import DronewatchError


class _Core(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: f"core:{name}", allow_inf_nan=False)


class GlobalInfo(_Core):
    datatype: str
    sample_rate: PositiveFloat | None = None
    num_channels: PositiveInt = 1
    offset: NonNegativeInt = 0
    dataset: Annotated[str, Field(pattern=r"^[^/\\\x00]+$")] | None = None
    trailing_bytes: NonNegativeInt = 0


class CaptureInfo(_Core):
    sample_start: NonNegativeInt = 0
    header_bytes: NonNegativeInt = 0
    frequency: float | None = None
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
        return self.started.replace(tzinfo=self.started.tzinfo or timezone.utc).timestamp()


class AnnotationInfo(_Core):
    sample_start: NonNegativeInt
    sample_count: NonNegativeInt | None = None
    label: str | None = None
    freq_lower_edge: float | None = None
    freq_upper_edge: float | None = None


class Metadata(BaseModel):
    info: GlobalInfo = Field(alias="global")
    captures: list[CaptureInfo] = []
    annotations: list[AnnotationInfo] = []


def parse_metadata(content: bytes) -> Metadata:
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
