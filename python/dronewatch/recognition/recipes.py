"""Recipes: choices of parts. Code asks a part what it can do, never a recipe for its name."""

from dataclasses import dataclass, replace

from dronewatch.core.defaults import RecipeName
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.gates.neighbour import NeighbourGate
from dronewatch.separation.base import Separator
from dronewatch.separation.burst_separator import BurstSeparator
from dronewatch.separation.rules.separator import RuleSeparator
from dronewatch.separation.whole_frame import WholeFrameSeparator


@dataclass(frozen=True)
class Recipe:
    """The last three are names, because their packages come later in the import order."""

    name: RecipeName
    separator: type[Separator]
    gate: type[Gate]
    architecture: str  # of `neural.encoder_training.ARCHITECTURES`
    trainer: str  # a module of `training.trainers`, which has a `TRAINER`
    clusterer: str  # a module of `discovery.clustering`, which has a `cluster`


DEFAULT = Recipe(RecipeName.DEFAULT, BurstSeparator, NeighbourGate, "view", "default", "linkage")
PAPER = Recipe(RecipeName.PAPER, WholeFrameSeparator, GaussianGate, "s3r", "paper", "paper")
PAPER_COMPACT = replace(PAPER, name=RecipeName.PAPER_COMPACT, architecture="s3r-compact")

RECIPES = {recipe.name: recipe for recipe in (DEFAULT, PAPER, PAPER_COMPACT)}
# Models from before the detector. Behind it, one of real devices fell from 0.93 right to 0.80.
WITHOUT_DETECTOR = RECIPES | {DEFAULT.name: replace(DEFAULT, separator=RuleSeparator)}
