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
from dronewatch.training.labels import find_labelled, is_divided, relabelled, require_classes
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
        tested = dataset / "test" if is_divided(dataset) else dataset
        split = splits.Split([], find_labelled(tested, job.hints))
    else:
        split = splits.split_dataset(dataset, job.hints, unknown or [], job.settings.seed)
    require_classes(split.train + split.test, job.ambient, "--ambient")
    test = relabelled(split.test, job.ambient, BACKGROUND)

    if model:
        model = load_model(model)
        test = splits.unseen_by(model, test)
    else:
        model = job.run(dataset, split.train, test)
    if not (results := list(score_clips(clips_for(test, model.geometry, job.hints), model))):
        raise DronewatchError("No test recording is as long as a frame. Give longer ones.")
    return summarise(results, model.provenance)
