"""One copy of a model for all the blocks of a process."""

import functools
import gc
from pathlib import Path

from dronewatch.core.defaults import CPU
from dronewatch.recognition.model import Model, read_manifest
from dronewatch.recognition.networks import provider_named
from dronewatch.site import Site, is_site, model_folder


def shared_model(folder: Path | str, provider: str = CPU) -> Model:
    return _load(Path(folder).absolute(), read_manifest(Path(folder)).model_dump_json(), provider)


@functools.lru_cache(maxsize=2)
def _load(folder: Path, manifest: str, provider: str) -> Model:
    """The manifest is part of the key, because a folder can be trained into again."""
    model = Model.load(folder, provider)
    model.warm_up()
    _spare_the_imports()
    return model


@functools.cache
def _spare_the_imports() -> None:
    """A garbage collection through all of Numba's objects stops every block for over 0.1 s."""
    gc.freeze()


class CurrentModel:
    """A model, or whichever version a site has published last."""

    def __init__(self, model: str, site: str, provider: str) -> None:
        provider_named(provider)  # before a site is started
        self._site = None
        if site:
            self._site = Site.open_or_start(site, model)
        elif model and is_site(Path(model)):
            self._site = Site(model)
        self.folder = self._site.current if self._site else model_folder(model).absolute()
        self._model = shared_model(self.folder, provider)

    def __call__(self) -> Model:
        if self._site and (folder := self._site.current) != self.folder:
            self.folder, self._model = folder, shared_model(folder, self._model.networks.provider)
        return self._model
