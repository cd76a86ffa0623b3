"""Train from files into a folder, so that a run that was cut off goes on where it was."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from dronewatch.core.defaults import Recipe
from dronewatch.core.progress import shown
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import as_text
from dronewatch.recognition.model import STARTER, Model, Training, read_manifest
from dronewatch.recordings import Hints
from dronewatch.site import is_site
from dronewatch.training.cache import CACHE_FOLDER, open_cache
from dronewatch.training.dataset import clips_for, digest, fingerprint, open_clips
from dronewatch.training.labels import BACKGROUND, Labelled, relabelled
from dronewatch.training.settings import Settings
from dronewatch.training.trainers.default import train_model

log = logging.getLogger(__name__)


def check_out(out: Path, force: bool) -> None:
    if out.is_dir() and {path.name for path in out.iterdir()} <= {CACHE_FOLDER, "lost+found"}:
        return
    if out.exists() and not (out / "gate.npz").is_file():
        raise DronewatchError(f"{out} exists and is not a model. Give --out a new or empty folder.")
    if out.exists() and is_site(out.resolve().parent.parent):
        raise DronewatchError(
            f"{out} is a site's version, which never changes. Choose another --out."
        )
    if out.exists() and not force:
        raise DronewatchError(f"{out} already holds a model. Add --force to replace it.")


@dataclass(frozen=True)
class Job:
    dataset: Path
    items: Sequence[Labelled]
    ambient: list[str]  # the labels to take as background
    sizes: dict[str, int | None]  # of a frame, where the user gave them
    hints: Hints
    settings: Settings

    def run(self, out: Path, to_test: Sequence[Labelled] = ()) -> Model:
        """`to_test` is only checked, so that a faulty file is found before the long work."""
        items, settings = relabelled(self.items, self.ambient, BACKGROUND), self.settings
        sizes = {name: size for name, size in self.sizes.items() if size is not None}
        clips, geometry = open_clips(items, sizes, self.hints, settings.recipe == Recipe.DEFAULT)
        clips_for(to_test, geometry, self.hints)
        job = fingerprint(items), geometry, settings, self.hints, read_manifest(STARTER).sha256
        training = Training(files=[digest(item.path) for item in items], ambient=self.ambient)
        starter, data = Model.load(STARTER), f"the data set {as_text(self.dataset.resolve().name)}"
        with _made_unless_unused(out), open_cache(out / CACHE_FOLDER, repr(job)) as cache:
            if cache.clips:
                log.info("Going on from an earlier run, which read %d clips.", cache.clips)
            reading = shown(clips, "Reading")
            model = train_model(
                reading, geometry, starter.networks, settings, cache, data, starter.is_ambient
            )
            model = replace(model, training=training)
            model.save(out, replace=True)
        log.info("The model has %d classes. %s", len(model.classes), model.provenance[-1])
        return model


@contextmanager
def _made_unless_unused(folder: Path) -> Iterator[None]:
    new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if new and not any(folder.iterdir()):
            folder.rmdir()
