"""One copy of a model for all the blocks of a process."""

import functools
from pathlib import Path

from dronewatch.defaults import CPU
from dronewatch.model import Model, read_manifest


def shared_model(folder: Path | str, provider: str = CPU) -> Model:
    return _load(Path(folder).absolute(), read_manifest(Path(folder)).model_dump_json(), provider)


@functools.lru_cache(maxsize=2)
def _load(folder: Path, manifest: str, provider: str) -> Model:
    """The manifest is part of the key, because a folder can be trained into again."""
    model = Model.load(folder, provider)
    model.warm_up()
    return model
