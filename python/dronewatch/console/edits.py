"""The API's changes to a site. One to its classes makes a new version, and can be undone."""

from collections.abc import Callable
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
    current: int | None = None


class Forgetting(Edit):
    run: int


@dataclass
class Changed:
    version: int
    change: str


@router.post("/classes/name")
def name(history: Kept, edit: Naming) -> Changed:
    return _changed(history.site, lambda site: site.rename(edit.label, edit.name))


@router.post("/classes/merge")
def merge(history: Kept, edit: Merging) -> Changed:
    return _changed(history.site, lambda site: site.merge(edit.label, edit.into))


@router.post("/classes/mark")
def mark(history: Kept, edit: Marking) -> Changed:
    return _changed(history.site, lambda site: site.mark(edit.label, edit.kind))


@router.post("/classes/split")
def split(history: Kept, edit: OfClass) -> Changed:
    return _changed(history.site, lambda site: site.split(edit.label))


@router.post("/classes/remove")
def remove(history: Kept, edit: OfClass) -> Changed:
    return _changed(history.site, lambda site: site.remove(edit.label))


@router.post("/rollback")
def rollback(history: Kept, edit: Rollback) -> Changed:
    """With `current`, it is refused if the site has changed since that version."""

    def roll_back(site: Site) -> None:
        _check_version(site, edit.current, "Look at its versions again.")
        site.roll_back(edit.version)

    return _changed(history.site, roll_back)


@router.post("/learn")
def learn(history: Kept, edit: Learning) -> Changed:
    """Learn the pool's clusters of so many frames or more. `current` is as for a rollback."""

    def learn_clusters(site: Site) -> None:
        _check_version(site, edit.current, "Load the page again, to see what still waits.")
        before = site.version
        discover(site, edit.min_size)
        if site.version == before:
            raise HTTPException(409, "No cluster makes a class yet. It needs more frames.")

    return _changed(history.site, learn_clusters)


@router.post("/sensors/forget")
def forget(history: Kept, edit: Forgetting) -> Forgetting:
    """Stop listing a sensor that has ended for good."""
    history.forget(edit.run)
    return edit


def _check_version(site: Site, seen: int | None, remedy: str) -> None:
    if seen not in (None, site.version):
        raise HTTPException(409, f"The site has changed meanwhile. {remedy}")


def _changed(site: Site, change: Callable[[Site], object]) -> Changed:
    """Under the site's lock, so that no learner comes between the change and what is said of it."""
    with site.locked():
        change(site)
        return next(Changed(one.version, one.change) for one in site.history()[::-1] if one.version)
