"""What a user can choose about training."""

from dataclasses import dataclass

from dronewatch.core.defaults import ACCEPT
from dronewatch.recognition.recipes import DEFAULT, Recipe


@dataclass(frozen=True)
class Settings:
    recipe: Recipe = DEFAULT
    accept: float = ACCEPT
    seed: int = 0
    steps: int | None = None  # None: as the data set's size suggests
