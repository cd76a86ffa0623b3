"""Trainers: each makes a recipe's encoder and gate, and updates them at a site."""

from pkgutil import resolve_name

from dronewatch.recognition.recipes import Recipe
from dronewatch.training.trainers.base import Trainer

# By name, so that a sensor does not wait for the libraries of trainers that it never uses.
TRAINERS = {
    "default": "dronewatch.training.trainers.default:DefaultTrainer",
    "paper": "dronewatch.training.trainers.paper:PaperTrainer",
}


def trainer_for(recipe: Recipe) -> Trainer:
    return resolve_name(TRAINERS[recipe.trainer])()
