"""One copy of a model for all the detectors, blocks and pools of a process."""

import functools
from pathlib import Path
from weakref import WeakValueDictionary

from dronewatch.core.defaults import CPU
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import warm_up
from dronewatch.recognition.storage import read_manifest, reading

_in_use: WeakValueDictionary[tuple[Path, str, str], Model] = WeakValueDictionary()


def shared_model(folder: Path | str, provider: str = CPU) -> Model:
    """Ready to run. Only the latest stays in memory once nothing uses it."""
    return _load(Path(folder).absolute(), read_manifest(Path(folder)).model_dump_json(), provider)


@functools.lru_cache(maxsize=1)
def _load(folder: Path, manifest: str, provider: str) -> Model:
    """The manifest is part of the key, because a folder can be trained into again."""
    if (model := _in_use.get((folder, manifest, provider))) is None:
        model = Model.load(folder, provider)
        del vars(model.gate)["packed"]  # which serves only to save it
        with reading(folder):
            warm_up(model)
        _in_use[folder, manifest, provider] = model
    return model
