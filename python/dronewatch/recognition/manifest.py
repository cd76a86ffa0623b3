"""What a model's `manifest.json` says."""

from typing import Literal

from pydantic import BaseModel

from dronewatch.core.bands import Band
from dronewatch.core.defaults import RecipeName
from dronewatch.frames.geometry import Geometry

Kind = Literal["drone", "ambient", "unreviewed"]

# An id is one of these and a number: for what a site found, and for what a person gave it.
DISCOVERED, ADDED = "new-", "added-"


class LinkClass(BaseModel, frozen=True):
    label: str
    kind: Kind
    ids: tuple[str, ...] = ()  # of the discoveries that it was made from
    bands: tuple[Band, ...] = ()  # in which its link exists. None at all means anywhere.

    @property
    def is_discovered(self) -> bool:
        return any(one.startswith(DISCOVERED) for one in self.ids)


class Training(BaseModel, frozen=True):
    """What a fair test must know about a model's data set."""

    files: list[str] = []  # a digest of each one's place, size and time
    ambient: list[str] = []  # the labels that were taken as background


class Ambience(BaseModel, frozen=True):
    """An emitter that is likelier than these logits to be ambient is not reported."""

    unknown: float = 99  # as an unknown
    named: float = 99  # at all, so it need not be embedded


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
