"""What a user can choose about training."""

from dataclasses import dataclass
from importlib.util import find_spec

from dronewatch.core.defaults import ACCEPT, Recipe
from dronewatch.errors import DronewatchError


def has_pytorch() -> bool:
    return all(map(find_spec, ("torch", "onnx", "onnxscript")))


@dataclass(frozen=True)
class Settings:
    recipe: Recipe = Recipe.DEFAULT
    accept: float = ACCEPT
    seed: int = 0
    steps: int | None = None  # None: as the data set's size suggests

    def __post_init__(self) -> None:
        if (self.steps or self.recipe != Recipe.DEFAULT) and not has_pytorch():
            raise DronewatchError(
                "Training an encoder needs PyTorch. Run `make env`, or install the `train` extra."
            )
        if self.recipe != Recipe.DEFAULT and self.steps == 0:
            raise DronewatchError("The paper has no pretrained encoder. Give --steps 1 or more.")
        if self.recipe != Recipe.DEFAULT and self.accept != ACCEPT:
            raise DronewatchError("The paper's threshold is always three sigma. Drop --accept.")
