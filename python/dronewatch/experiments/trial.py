"""One recipe on one split, in a folder from which it can go on after an interruption."""

import hashlib
import logging
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from dronewatch import __version__
from dronewatch.core.files import drafted
from dronewatch.errors import DronewatchError
from dronewatch.evaluation.metrics import summarise
from dronewatch.evaluation.scoring import score_clips
from dronewatch.experiments import clusters, learning
from dronewatch.experiments.plan import Plan
from dronewatch.experiments.results import OpenSet, Trial
from dronewatch.experiments.samples import read_samples
from dronewatch.recognition.model import Model
from dronewatch.recognition.storage import holds_model
from dronewatch.training.dataset import clips_for, fingerprint
from dronewatch.training.train import Job

log = logging.getLogger(__name__)

TRIALS, MODEL, RESULT, IDENTITY = "trials", "model", "trial.json", "identity.txt"
# Frames of each class. More would cost memory and time, and hardly move a figure.
MOST_DISCOVERED, MOST_RETESTED = 200, 100


@dataclass(frozen=True)
class Task:
    dataset: Path
    out: Path
    plan: Plan
    job: Job
    min_size: int

    @property
    def recipe(self) -> str:
        return self.job.settings.recipe.name.value

    @property
    def folder(self) -> Path:
        return self.out / TRIALS / self.plan.name / self.recipe

    def claim(self, force: bool) -> None:
        """What the folder holds stays if it is of these very files and options."""
        files = fingerprint([*self.plan.train, *self.plan.test, *self.plan.discover])
        identity = hashlib.sha256(ascii((__version__, files, self.job, self.min_size)).encode())
        if (note := self.folder / IDENTITY).exists():
            if note.read_bytes() == identity.hexdigest().encode():
                return
            if not force:
                raise DronewatchError(
                    f"{self.out} holds an experiment on other files, or with other options. Give"
                    " another --out, or add --force to replace it."
                )
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        with drafted(note) as draft:
            draft.write_text(identity.hexdigest())

    def result(self) -> Trial:
        if not (path := self.folder / RESULT).exists():
            trial = self._measure(self._model())
            with drafted(path) as draft:
                draft.write_text(trial.model_dump_json(), "utf-8")
        try:
            return Trial.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise DronewatchError(f"{path} is damaged. Delete it, and run this again.") from error

    def _model(self) -> Model:
        if not holds_model(out := self.folder / MODEL):
            replace(self.job, out=out).run(self.dataset, self.plan.train, self.plan.test)
        return Model.load(out)

    def _measure(self, model: Model) -> Trial:
        plan, hints = self.plan, self.job.hints
        log.info("Testing the gate.")
        figures = summarise(score_clips(clips_for(plan.test, model.geometry, hints), model))
        discover = read_samples(plan.discover, model, hints, MOST_DISCOVERED)
        discover = [one for one in discover if one.label in plan.unknown]
        retest = read_samples(plan.retest, model, hints, MOST_RETESTED)
        # A real pool also holds what the gate rejects by mistake.
        others = [one for one in retest if one.label not in plan.unknown]
        log.info("Clustering what it rejects.")
        rejected = clusters.Rejected.of(discover + others, model, self.min_size)
        return Trial(
            recipe=self.recipe,
            split=plan.name,
            ratio=f"{len(plan.known)}:{len(plan.unknown)}",
            seed=plan.seed,
            unknown=plan.unknown,
            open_set=OpenSet.model_validate(figures, from_attributes=True),
            clustering=clusters.compare(rejected, self.min_size),
            map=clusters.mapped(rejected, model),
            updates=[*learning.at_once(model, rejected, retest, plan)],
            sequence=[*learning.in_sequence(model, discover, retest, plan, self.min_size)],
        )
