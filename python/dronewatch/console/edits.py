"""The API's changes to a site. Each makes a new version of its model, so each can be undone."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from dronewatch.console.parameters import Kept
from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.discovery.new_classes import discover
from dronewatch.site import Site

router = APIRouter(prefix="/api")


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")


class OfClass(Edit):
    label: str


class Naming(OfClass):
    name: str


class Merging(OfClass):
    into: str


class Marking(OfClass):
    kind: Literal["drone", "friendly", "ambient"]


class Rollback(Edit):
    version: int
    current: int | None = None


class Learning(Edit):
    min_size: Annotated[int, Field(ge=2, le=10**6)] = MIN_CLUSTER


@dataclass
class Changed:
    version: int
    change: str


@router.post("/classes/name")
def name(history: Kept, edit: Naming) -> Changed:
    history.site.rename(edit.label, edit.name)
    return _changed(history.site)


@router.post("/classes/merge")
def merge(history: Kept, edit: Merging) -> Changed:
    history.site.merge(edit.label, edit.into)
    return _changed(history.site)


@router.post("/classes/mark")
def mark(history: Kept, edit: Marking) -> Changed:
    history.site.mark(edit.label, edit.kind)
    return _changed(history.site)


@router.post("/classes/split")
def split(history: Kept, edit: OfClass) -> Changed:
    history.site.split(edit.label)
    return _changed(history.site)


@router.post("/classes/remove")
def remove(history: Kept, edit: OfClass) -> Changed:
    history.site.remove(edit.label)
    return _changed(history.site)


@router.post("/rollback")
def rollback(history: Kept, edit: Rollback) -> Changed:
    """With `current`, it is refused if the site has changed since that version."""
    if edit.current not in (None, history.site.version):
        raise HTTPException(409, "The site has changed meanwhile. Look at its versions again.")
    history.site.roll_back(edit.version)
    return _changed(history.site)


@router.post("/learn")
def learn(history: Kept, edit: Learning) -> Changed:
    """Make classes of the pool's clusters of so many frames or more."""
    before = history.site.version
    discover(history.site, edit.min_size)
    if history.site.version == before:
        raise HTTPException(409, "No cluster in the pool makes a class yet. It needs more frames.")
    return _changed(history.site)


def _changed(site: Site) -> Changed:
    return next(Changed(one.version, one.change) for one in site.history()[::-1] if one.version)
