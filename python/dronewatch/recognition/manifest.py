"""What a model's `manifest.json` says."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, field_validator

from dronewatch.core.bands import Band
from dronewatch.core.defaults import RecipeName
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.naming import ADDED, DISCOVERED, class_name

Kind = Literal["drone", "friendly", "ambient", "unreviewed"]
Id = Annotated[str, Field(pattern=rf"^({DISCOVERED}|{ADDED})[0-9]{{1,15}}$")]


class LinkClass(BaseModel, frozen=True):
    label: Annotated[str, AfterValidator(lambda label: class_name(label))]
    kind: Kind
    ids: tuple[Id, ...] = ()  # of the discoveries that it was made from
    bands: tuple[Band, ...] = ()  # in which its link exists. None at all means anywhere.
    former: tuple[str, ...] = ()  # the labels that it had, and those that were merged into it
    lineage: tuple[str, ...] = ()  # its `keys`, once they are not just its label
    hub: str = ""  # the id of the hub that it came from

    @field_validator("bands")
    @classmethod
    def _have_width(cls, bands: tuple[Band, ...]) -> tuple[Band, ...]:
        if not all(0 <= low < high < math.inf for low, high in bands):
            raise ValueError("each needs a low edge and a higher one, in Hz")
        return bands

    @property
    def keys(self) -> tuple[str, ...]:
        """What past events know it by, under any name: its own, then those merged into it."""
        return self.lineage or (self.label,)

    @property
    def is_discovered(self) -> bool:
        return any(one.startswith(DISCOVERED) for one in self.ids)


class Training(BaseModel, frozen=True):
    """What a fair test must know about a model's data set."""

    files: list[str] = []  # a digest of each one's content; from format 3, of its place and time
    ambient: list[str] = []  # the labels that were taken as background


class Ambience(BaseModel, frozen=True):
    """An emitter that is likelier than these logits to be ambient is not reported."""

    unknown: FiniteFloat = 99  # as an unknown, if it lies right at the gate's threshold
    named: FiniteFloat = 99  # at all, so it need not be embedded


class Versioned(BaseModel, extra="allow"):
    """What the manifest of every format has. The rest is kept unchecked."""

    format_version: int
    sha256: dict[str, str] = {}


class Manifest(BaseModel):
    format_version: int
    recipe: RecipeName
    geometry: Geometry
    classes: list[LinkClass]
    provenance: list[str]
    training: Training = Training()
    ambience: Ambience = Ambience()
    reads_iq: bool = False
    sha256: dict[str, str]

    @field_validator("classes")
    @classmethod
    def _differ(cls, classes: list[LinkClass]) -> list[LinkClass]:
        if not 0 < len({link.label for link in classes}) == len(classes):
            raise ValueError("there must be one or more, each with a label of its own")
        return classes
