"""A site's folder: its model versions, and the record of what changed.

Versions are folders that never change. The database says which of them are published and holds the
pool, so publishing a model and taking its frames from the pool is a single transaction. Until that
ends, a version has a mark beside it. So one that has no mark and that the database lacks was
published, and the database is from an earlier backup.
"""

import logging
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from filelock import FileLock, Timeout
from pydantic import Field, InstanceOf

from dronewatch.core.arrays import sample_list
from dronewatch.core.heap import release_freed_memory
from dronewatch.core.names import plain
from dronewatch.core.paths import FROM_HUB, SITE_DATABASE, SITE_HISTORY
from dronewatch.core.records import Json
from dronewatch.core.validation import public
from dronewatch.errors import DronewatchError, converting_os_errors
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.naming import DISCOVERED
from dronewatch.recognition.pipeline import Unknown
from dronewatch.recognition.sharing import shared_model
from dronewatch.recognition.storage import DRAFT, holds_model, read_manifest, stored_manifest
from dronewatch.site.database import Count, Database, create
from dronewatch.site.discoveries import KEPT_VIEWS, Discoveries, Discovery
from dronewatch.site.pool import Pool

log = logging.getLogger(__name__)

VERSIONS = "models"
ORIGIN = "started-from"  # the path of the other site, or of its version, if there was one
LOCK, TUNING_LOCK = "learner.lock", "tuner.lock"
KEPT_VERSIONS = 20  # the newest, besides the first
KEPT_HISTORY = 2000


class Change(NamedTuple):
    time: Annotated[float, Field(ge=0, lt=1e11)]
    version: Count | None  # None if the model stayed as it was
    change: str


class Site:
    """The folder that one installation learns into. Each change is a new version of its model."""

    @public
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).absolute()
        if not is_site(self.folder):
            raise DronewatchError(
                f"There is no site at {folder}. `dronewatch watch` and `dronewatch classify` start"
                " one when they are given --site, and so does `Detector(site=)`."
            )
        self._db = Database(self.folder / SITE_DATABASE)
        self.pool, self.discoveries = Pool(self._db), Discoveries(self._db)
        self._locks = {name: FileLock(self.folder / name) for name in (LOCK, TUNING_LOCK)}
        self._version = 0
        self._loaded: tuple[int, Model] | None = None
        self._classes: tuple[int, list[LinkClass]] = 0, []
        if self._unlisted():
            with self.locked():
                pass  # which lists them

    @classmethod
    @converting_os_errors()
    def open_or_start(cls, folder: "Site | Path | str", model: "ModelSource" = None) -> "Site":
        """A new site starts from `model`, or from the starter model."""
        if not isinstance(folder, Site) and not is_site(Path(folder)):
            _start(Path(folder), load_model(model), _origin(model))
        site = folder if isinstance(folder, Site) else cls(folder)
        if model and not site._started_from(model):
            named = "that was given" if isinstance(model, Model) else model_folder(model)
            raise DronewatchError(
                f"The site at {site.folder} did not start from the model {named}. Leave the model"
                " out to go on with what the site has learned, or name a new site."
            )
        return site

    def __repr__(self) -> str:
        return f"Site({str(self.folder)!r})"

    @property
    @converting_os_errors()
    def version(self) -> int:
        """Asked at every frame, so it waits for the database only when a newer folder is there."""
        if not self._version or max(self._stored_versions(), default=0) > self._version:
            self._version = self._last_listed()
        return self._version

    @property
    def kept_versions(self) -> list[int]:
        newest = self.version
        return [1, *range(max(2, newest - KEPT_VERSIONS + 1), newest + 1)]

    @property
    def current(self) -> Path:
        return self.version_folder(self.version)

    def version_folder(self, number: int) -> Path:
        return self.folder / VERSIONS / str(number)

    def model(self) -> Model:
        """The current one."""
        version = self.version
        if self._loaded is None or self._loaded[0] != version:
            self._loaded = version, Model.load(self.version_folder(version))
        return self._loaded[1]

    def classes(self) -> list[LinkClass]:
        """The current model's, without loading it."""
        if self._classes[0] != (version := self.version):
            self._classes = version, read_manifest(self.version_folder(version)).classes
        return self._classes[1]

    def add(self, unknowns: Iterable[Unknown]) -> None:
        """A pool that gets too full is thinned."""
        if self.pool.add(unknowns):
            self.pool.thin(shared_model(self.current))
            release_freed_memory()

    def history(self) -> list[Change]:
        return self._db.rows(Change, "SELECT time, version, change FROM history ORDER BY id")

    def version_list(self) -> list[Json]:
        """As `dronewatch models` prints it."""
        current, kept = self.version, self.kept_versions
        return [
            {
                "version": version,
                "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)),
                "current": version == current,
                "kept": version in kept,
                "change": change,
            }
            for at, version, change in self.history()
        ]

    @contextmanager
    def locked(self, name: str = LOCK) -> Iterator[None]:
        """Held from reading the current model to publishing the next. A thread may nest it."""
        lock = self._locks[name]
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            log.info("Waiting for another process to finish with this site.")
            held = lock.acquire()
        with held:
            if name == LOCK:
                self._catch_up()
            yield

    def publish(self, model: Model | None, change: str) -> None:
        with self.publishing(model, change):
            pass

    def changeable(self, model: Model, name: str) -> int:
        """The number of a class, unless the hub's next model would undo a change to it."""
        number = editing.find_class(model, name)
        if model.classes[number].hub and (self.folder / FROM_HUB).exists():
            raise DronewatchError(
                f"The class {name!r} is the hub's, so change it at the hub's site. To leave the hub"
                f" instead, delete {self.folder / FROM_HUB}."
            )
        return number

    @public
    def rename(self, name: str, new: str) -> None:
        """An unreviewed class becomes a drone's link. `name` can also be an id of the class."""
        self._edit(name, partial(editing.renamed, label=new), f"Named {name} {new}.")

    @public
    def merge(self, name: str, into: str) -> None:
        def merged(model: Model, number: int) -> Model:
            return editing.merged(model, number, self.changeable(model, into))

        self._edit(name, merged, f"Merged {name} into {into}.")

    @public
    def split(self, name: str) -> str:
        """Part a class that holds two links. Returns the name of the smaller, new class."""
        with self.locked():
            model = self.model()
            number = self.changeable(model, name)
            count = editing.next_free(model, DISCOVERED, self.discoveries.last_number)
            label, bands = f"{DISCOVERED}{count}", model.classes[number].bands
            link = LinkClass(label=label, kind="unreviewed", ids=(label,), bands=bands)
            model = editing.split(model, number, link)
            left, taken = model.gate.counts[[number, -1]]
            change = f"Split {label} off {name}, with {taken} of its {left + taken} examples."
            with self.publishing(model, change):
                views = sample_list(model.memory[-1], KEPT_VIEWS)
                self.discoveries.add(Discovery(label, None, [], views), count)
        return label

    @public
    def mark(self, name: str, kind: Literal["drone", "friendly", "ambient"]) -> None:
        """An ambient class gives no detection. A friendly one's are marked as such."""
        change = f"Marked {name} as {'a drone' if kind == 'drone' else kind}."
        self._edit(name, partial(editing.relabelled, kind=kind), change)

    @public
    def remove(self, name: str) -> None:
        """Its link becomes unknown, and can be discovered again."""
        self._edit(name, editing.removed, f"Removed {name}.")

    @public
    def roll_back(self, version: int) -> None:
        """As a new version, so that a rollback can be undone like any other change."""
        with self.locked():
            if version not in self.kept_versions:
                raise DronewatchError(
                    f"The site has no version {version}. `dronewatch models SITE` lists them."
                )
            model = Model.load(self.version_folder(version))
            self.publish(model, f"Went back to version {version}.")

    @contextmanager
    def publishing(self, model: Model | None, change: str) -> Iterator[None]:
        """Make this the current model, in one transaction with what is done inside.

        Without a model, the change is only noted. The caller holds the lock.
        """
        number = self.version + 1 if model else None
        if model and number:
            self._prune()
            self._mark(number).mkdir()
            model.save(self.version_folder(number))
        with self._db.transaction():
            self._note(number, plain(change))
            yield
        if number:
            self._mark(number).rmdir()
        log.info("%s", plain(change))

    def _note(self, version: int | None, change: str) -> None:
        with self._db.transaction() as db:
            db.execute("INSERT INTO history VALUES (NULL, ?, ?, ?)", [time.time(), version, change])
            db.execute(
                "DELETE FROM history WHERE id < last_insert_rowid() - ? AND id < (SELECT max(id)"
                " FROM history WHERE version)",
                [KEPT_HISTORY],
            )

    def _mark(self, version: int) -> Path:
        return self.folder / VERSIONS / f"{DRAFT}{version}"

    def _stored_versions(self) -> list[int]:
        names = (path.name for path in (self.folder / VERSIONS).iterdir())
        return sorted(int(one) for one in names if re.fullmatch("[1-9][0-9]{0,11}", one))

    def _last_listed(self) -> int:
        return self._db.count("SELECT max(version) FROM history")

    def _unlisted(self) -> list[int]:
        """The published versions that the database lacks. Only certain under the lock."""
        last = self._last_listed()
        newer = (one for one in self._stored_versions() if one > last)
        unmarked = (one for one in newer if not self._mark(one).exists())
        return [one for one in unmarked if holds_model(self.version_folder(one))]

    def _catch_up(self) -> None:
        for number in self._unlisted():
            classes = read_manifest(self.version_folder(number)).classes
            change = (
                f"Took up version {number}, which is newer than the database that was restored."
            )
            with self._db.transaction():
                self._note(number, change)
                self.discoveries.reserve(id for link in classes for id in link.ids)
            log.info("%s", change)

    def _started_from(self, model: "ModelSource") -> bool:
        """Another site goes on learning, and in time drops the version that this one took."""
        path = self.folder / ORIGIN
        origin = path.read_bytes() if path.is_file() else None  # an older site does not say
        if (origin and origin == _origin(model)) or self._keeps(model):
            return True
        other = None if isinstance(model, Model) or origin == b"" else site_named(model)
        versions = map(other.version_folder, other.kept_versions) if other else ()
        return any(map(self._keeps, versions))

    def _keeps(self, model: "ModelSource") -> bool:
        """Manifests hold checksums, so within one format they spare loading every version."""
        first, *later = map(self.version_folder, self.kept_versions)
        if not isinstance(model, Model):
            stored = stored_manifest(model_folder(model))
            if stored in map(stored_manifest, [first, *later]):
                return True
            format = stored.format_version
            later = [one for one in later if stored_manifest(one).format_version != format]
        # The first was saved anew, and another Python may pack the same arrays into other bytes.
        return load_model(model) in map(Model.load, [first, *later])

    def _edit(self, name: str, edit: Callable[[Model, int], Model], change: str) -> None:
        with self.locked():
            model = self.model()
            self.publish(edited := edit(model, self.changeable(model, name)), change)
            self._loaded = self.version, edited

    def _prune(self) -> None:
        """Old versions go, and so does whatever a killed process left unpublished."""
        newest, kept = self.version, self.kept_versions
        for number in self._stored_versions():
            if self._mark(number).exists() if number > newest else number not in kept:
                shutil.rmtree(self.version_folder(number))
        for draft in (self.folder / VERSIONS).glob(f"{DRAFT}*"):
            shutil.rmtree(draft)


# Wherever a model is asked for, a site means its current model, and nothing the starter.
ModelPath = Path | str | Site | None
ModelSource = ModelPath | InstanceOf[Model]


def is_site(folder: Path) -> bool:
    return (folder / SITE_DATABASE).exists()


def site_named(model: ModelPath) -> Site | None:
    if isinstance(model, Site):
        return model
    return Site(model) if model and is_site(Path(model)) else None


def model_folder(model: ModelPath) -> Path:
    site = site_named(model)
    return site.current if site else Path(str(model or STARTER))


def starting_model(model: Path | None, site: Path | None) -> Path:
    """The model that a run begins with, found without starting the site."""
    return model_folder(site_named(site) or model)


def load_model(model: ModelSource) -> Model:
    return model if isinstance(model, Model) else Model.load(model_folder(model))


def _origin(model: ModelSource) -> bytes:
    """The path of a site or of its version. Any other model may be trained again in its place."""
    if model is None or isinstance(model, Model):
        return b""
    path = (model.folder if isinstance(model, Site) else Path(model)).resolve()
    is_version = path.parent.name == VERSIONS and is_site(path.parent.parent)
    return os.fsencode(path) if is_version or is_site(path) else b""


def _start(folder: Path, model: Model, origin: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    first, draft = folder / VERSIONS / "1", folder / f"{SITE_DATABASE}.unfinished"
    ours = (LOCK, TUNING_LOCK, VERSIONS, ORIGIN, SITE_DATABASE, SITE_HISTORY, "lost+found", ".")
    if strangers := [path.name for path in folder.iterdir() if not path.name.startswith(ours)]:
        raise DronewatchError(
            f"{folder} is not a site, and already holds {min(strangers)}. Name a new or empty"
            " folder for the site."
        )
    with FileLock(folder / LOCK):
        if is_site(folder):
            return
        if not draft.exists() and any(first.parent.glob("*")):
            raise DronewatchError(
                f"{folder} has models but no {SITE_DATABASE}. Restore that file, or start a new"
                f" site from the newest model in {first.parent}."
            )
        draft.write_bytes(b"")
        shutil.rmtree(first, ignore_errors=True)
        model.save(first)
        (folder / ORIGIN).write_bytes(origin)
        create(draft, (time.time(), f"Started with {len(model.classes)} classes."))
        draft.rename(folder / SITE_DATABASE)
