import re
from importlib import import_module
from pathlib import Path

import pytest

import dronewatch
from dronewatch.core.defaults import RecipeName
from dronewatch.recognition.recipes import RECIPES
from dronewatch.training.trainers.base import Trainer, trainer_for


@pytest.mark.parametrize("name", RecipeName)
def test_every_part_that_a_recipe_names_exists(name):
    recipe = RECIPES[name]
    assert recipe.name == name
    assert isinstance(trainer_for(recipe), Trainer)
    assert callable(import_module(f"dronewatch.discovery.clustering.{recipe.clusterer}").cluster)


def test_no_code_asks_which_recipe_it_has():
    comparison = "(==|!=|is|is not|in|not in)"
    asking = re.compile(
        rf"recipe(\.name)? {comparison} | {comparison} (RecipeName|PAPER|DEFAULT)\b"
    )
    sources = Path(dronewatch.__file__).parent.rglob("*.py")
    code = [line.partition("#")[0] for path in sources for line in path.read_text().splitlines()]
    assert len(code) > 10_000
    assert [line for line in code if asking.search(line) and "for recipe in" not in line] == []
