"""Run an experiment's trials, and write what they show."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from filelock import FileLock, Timeout
from pydantic import Field
from typing_extensions import Unpack

from dronewatch.core import defaults
from dronewatch.core.paths import EXPERIMENT
from dronewatch.core.records import as_text
from dronewatch.core.validation import AtLeastTwo, OneOrMore, public
from dronewatch.errors import DronewatchError
from dronewatch.experiments import plan as plans
from dronewatch.experiments.report import write_report
from dronewatch.experiments.results import Results
from dronewatch.experiments.simulated import simulate_dataset
from dronewatch.experiments.trial import Task
from dronewatch.training.train import DataOptions, Job, RecipeText
from dronewatch.training.trainers.base import require_pytorch

log = logging.getLogger(__name__)

SIMULATED = "simulated"  # its folder


@public
def experiment(
    dataset: Path | str | None = None,
    out: Path | str = "experiment",
    *,
    recipe: Annotated[Sequence[RecipeText] | None, OneOrMore] = None,
    unknown: Annotated[Sequence[str] | None, OneOrMore] = None,
    unknown_share: Annotated[
        Sequence[Annotated[float, Field(gt=0, lt=1)]] | None, OneOrMore
    ] = None,
    lists: Annotated[Sequence[Path] | None, OneOrMore] = None,
    splits: Annotated[int, Field(ge=1, le=defaults.MOST_SPLITS)] = 1,
    min_size: AtLeastTwo = defaults.EXPERIMENT_MIN_CLUSTER,
    **options: Unpack[DataOptions],
) -> Results:
    """Train on known classes, test the gate, cluster what it rejects, learn that, and test again.

    The report and the figures go into the folder `out`. A run that was cut off goes on from there.
    """
    require_pytorch()
    if sum(map(bool, [unknown, unknown_share, lists])) > 1:
        raise DronewatchError("Give only one of --unknown, --unknown-share and --lists.")
    if lists and not dataset:
        raise DronewatchError("--lists needs the data set: the folder that holds `Data`.")
    out, recipes = Path(out), dict.fromkeys(recipe or defaults.EXPERIMENT_RECIPES)
    common: Any = options
    jobs = [Job.of(None, common | {"recipe": one}) for one in recipes]
    with _holding(out):
        folder = Path(dataset) if dataset else out / SIMULATED
        if not dataset:
            simulate_dataset(folder)
        if lists:
            planned = plans.listed_plans(folder, jobs[0], splits, lists)
        elif unknown:
            planned = plans.given_plans(folder, jobs[0], splits, unknown)
        else:
            shares = unknown_share or [defaults.UNKNOWN_SHARE]
            planned = plans.random_plans(folder, jobs[0], splits, shares)
        tasks = [
            Task(folder, out, plan, _seeded(job, plan.seed), min_size)
            for plan in planned
            for job in jobs
        ]
        for task in tasks:
            task.claim(options.get("force", False))
        trials = []
        for number, task in enumerate(tasks, 1):
            log.info("Trial %d of %d: %s on %s.", number, len(tasks), task.recipe, task.plan.name)
            trials.append(task.result())
        name = as_text(folder.resolve().name) if dataset else "simulated links"
        write_report(out, results := Results.of(name, trials))
    return results


def _seeded(job: Job, seed: int) -> Job:
    return replace(job, settings=job.settings._replace(seed=seed))


@contextmanager
def _holding(out: Path) -> Iterator[None]:
    """A folder that is new, empty or an experiment's, for one run at a time."""
    if out.exists() and not (out / EXPERIMENT).is_dir() and (out.is_file() or any(out.iterdir())):
        raise DronewatchError(
            f"{out} exists and is no experiment. Give --out a new or empty folder."
        )
    (out / EXPERIMENT).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / EXPERIMENT / "lock", timeout=0):
            yield
    except Timeout as error:
        raise DronewatchError(f"Another experiment is using {out}. Wait for it.") from error
