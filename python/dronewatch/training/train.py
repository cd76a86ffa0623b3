"""Train from files into a folder, so that a run that was cut off goes on where it was."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import GetPydanticSchema, NonNegativeInt
from typing_extensions import TypedDict, Unpack

from dronewatch.core.defaults import BACKGROUND, RecipeName
from dronewatch.core.progress import shown
from dronewatch.core.records import as_text
from dronewatch.core.validation import Names, Seed, Share, public
from dronewatch.errors import DronewatchError
from dronewatch.recognition.manifest import Training
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.recipes import RECIPES
from dronewatch.recognition.storage import DRAFT, check_not_a_version, holds_model, read_manifest
from dronewatch.recordings import Hints
from dronewatch.training.assembly import train_model
from dronewatch.training.cache import CACHE_FOLDER, open_cache
from dronewatch.training.dataset import clips_for, fingerprint, open_clips
from dronewatch.training.digests import content_digests
from dronewatch.training.labels import (
    Labelled,
    check_trainable,
    find_labelled,
    label_named,
    relabelled,
    require_classes,
)
from dronewatch.training.trainers.base import Pretrained, Settings, trainer_for

log = logging.getLogger(__name__)


RecipeText = Annotated[str, GetPydanticSchema(lambda _, schema_of: schema_of(RecipeName))]


class DataOptions(TypedDict, total=False):
    ambient: Names
    force: bool
    accept: Share
    seed: Seed
    steps: NonNegativeInt | None
    fft: int | None
    average: int | None
    rows: int | None
    rate: float | None
    freq: float | None
    format: str | None
    channel: int | None


class Options(DataOptions, total=False):
    """The options of `dronewatch train`, as keywords."""

    recipe: RecipeText


@public
def train(dataset: Path | str, out: Path | str | None = None, **options: Unpack[Options]) -> Model:
    """Make a model from a folder with a sub-folder of recordings or spectrograms for each class.

    With `out`, the model is saved there, and a run that was cut off goes on where it was.
    """
    job, dataset = Job.of(out, options), Path(dataset)
    items = find_labelled(dataset, job.hints)
    require_classes(items, job.ambient, "--ambient")
    return job.run(dataset, items)


def check_out(out: Path, force: bool) -> None:
    leftovers = CACHE_FOLDER, DRAFT, "lost+found"
    if out.is_dir() and all(path.name.startswith(leftovers) for path in out.iterdir()):
        return
    if out.exists() and not holds_model(out):
        raise DronewatchError(f"{out} exists and is not a model. Give --out a new or empty folder.")
    check_not_a_version(out)
    if out.exists() and not force:
        raise DronewatchError(f"{out} already holds a model. Add --force to replace it.")


@dataclass(frozen=True)
class Job:
    """The options of a training run. They are checked before any file is read."""

    out: Path | None
    ambient: list[str]  # the labels to take as background
    sizes: dict[str, int]  # of a frame, where the user gave them
    hints: Hints
    settings: Settings

    @classmethod
    def of(cls, out: Path | str | None, options: Options) -> "Job":
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}

        def among(*keys: str) -> dict[str, Any]:
            return {key: given[key] for key in keys if key in given}

        if out:
            check_out(Path(out), given.get("force", False))
        recipe = RECIPES[given.get("recipe", RecipeName.DEFAULT)]
        settings = Settings(recipe, **among("accept", "seed", "steps"))
        trainer_for(recipe).check(settings)
        hints = Hints(**among("rate", "freq", "format", "channel"))
        ambient = [label_named(name, "--ambient") for name in given.get("ambient", [])]
        sizes = among("fft", "average", "rows")
        return cls(Path(out) if out else None, ambient, sizes, hints, settings)

    def run(
        self, dataset: Path, labelled: Sequence[Labelled], to_test: Sequence[Labelled] = ()
    ) -> Model:
        """`to_test` is only checked, so that a faulty file is found before the long work."""
        items, settings = relabelled(labelled, self.ambient, BACKGROUND), self.settings
        check_trainable(items)
        retunes = trainer_for(settings.recipe).retunes
        clips, geometry = open_clips(items, self.sizes, self.hints, retunes)
        clips_for(to_test, geometry, self.hints)
        job = fingerprint(items), geometry, settings, self.hints, read_manifest(STARTER).sha256
        files = content_digests((item.path for item in items), self.hints)
        training = Training(files=files, ambient=self.ambient)
        starter, data = Model.load(STARTER), f"the data set {as_text(dataset.resolve().name)}"
        pretrained = Pretrained(starter.networks, starter.is_ambient)
        with _working_folder(self.out) as out, open_cache(out / CACHE_FOLDER, repr(job)) as cache:
            if cache.clips:
                log.info("Going on from an earlier run, which read %d clips.", cache.clips)
            model = train_model(
                shown(clips, "Reading"), geometry, pretrained, settings, cache, data
            )
            model = replace(model, training=training)
            model.save(out, replace=True)
        log.info("The model has %d classes. %s", len(model.classes), model.provenance[-1])
        return model


@contextmanager
def _working_folder(folder: Path | None) -> Iterator[Path]:
    """A temporary one for None. One that was made here and stays empty is removed."""
    if folder is None:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)
        return
    new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        if new and not any(folder.iterdir()):
            folder.rmdir()
