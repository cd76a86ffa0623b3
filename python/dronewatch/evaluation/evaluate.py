"""Measure a model, or a recipe, on labelled recordings."""

from pathlib import Path

from typing_extensions import Unpack

from dronewatch.core.defaults import ACCEPT, BACKGROUND, RecipeName
from dronewatch.core.validation import Names, public
from dronewatch.errors import DronewatchError
from dronewatch.evaluation import splits
from dronewatch.evaluation.metrics import Figures, summarise
from dronewatch.evaluation.scoring import score_clips
from dronewatch.site.folder import ModelSource, load_model
from dronewatch.training.dataset import clips_for
from dronewatch.training.labels import (
    find_held_out,
    find_labelled,
    label_named,
    relabelled,
    require_classes,
)
from dronewatch.training.train import Job, Options

# The options that a trained model has no use for, with their defaults.
TRAINING_ONLY = {"recipe": RecipeName.DEFAULT, "accept": ACCEPT, "seed": 0} | dict.fromkeys(
    ["unknown", "out", "steps", "fft", "average", "rows"]
)


@public
def evaluate(
    dataset: Path | str,
    model: ModelSource = None,
    *,
    unknown: Names = None,
    lists: Path | str | None = None,
    out: Path | str | None = None,
    **options: Unpack[Options],
) -> Figures:
    """Measure open-set accuracy on recordings that training has not seen.

    Without a `model`, one is trained on part of the data, leaving out the `unknown` classes.
    """
    given = {"unknown": unknown or None, "out": out, **options}
    extra = [key for key, usual in TRAINING_ONLY.items() if given.get(key, usual) != usual]
    if model and extra:
        raise DronewatchError(f"--{extra[0]} is for training, and --model is trained. Drop one.")
    if lists and unknown:
        raise DronewatchError("The lists say which classes are unknown. Drop --unknown.")
    job, dataset = Job.of(out, options), Path(dataset)
    if lists:
        split = splits.split_by_lists(dataset, Path(lists))
    elif model:
        tested = find_held_out(dataset, job.hints) or find_labelled(dataset, job.hints)
        split = splits.Split([], tested)
    else:
        left_out = [label_named(name, "--unknown") for name in unknown or []]
        split = splits.split_dataset(dataset, job.hints, left_out, job.settings.seed)
    require_classes(split.train + split.test, job.ambient, "--ambient")
    test = relabelled(split.test, job.ambient, BACKGROUND)

    model = load_model(model) if model else job.run(dataset, split.train, test)
    clips = clips_for(splits.unseen_by(model, test, job.hints), model.geometry, job.hints)
    if not (results := score_clips(clips, model)):
        raise DronewatchError("No test recording is as long as a frame. Give longer ones.")
    return summarise(results, model.provenance)
