from pathlib import Path

import numpy as np
import pmt
from gnuradio.dronewatch._models import shared_model
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter, pack, unpack

from dronewatch.defaults import CPU
from dronewatch.errors import DronewatchError
from dronewatch.separation.separator import Emitters
from dronewatch.site import Site, is_site, model_folder


class encoder(PacketWriter):
    """Emitters in; the same out, with their embeddings and the name of the model that made them.

    Given a site, it takes up each new model version at the next frame.
    """

    def __init__(self, model: str = "", site: str = "", provider: str = CPU) -> None:
        super().__init__(np.uint8, np.uint8)
        self._site = None
        if site:
            self._site = Site.open_or_start(site, model)
        elif model and is_site(Path(model)):
            self._site = Site(model)
        self._folder = self._site.current if self._site else model_folder(model).absolute()
        self._model = shared_model(self._folder, provider)
        self._reader = PacketReader("separator")

    def take(self, items: np.ndarray) -> Packet | None:
        if (packet := self._reader.read(self, items)) is None:
            return None
        if self._site and (folder := self._site.current) != self._folder:
            self._folder, self._model = folder, shared_model(folder, self._model.networks.provider)
        emitters = Emitters(*unpack(packet.items, len(Emitters._fields), "separator"))
        if emitters.views.shape[1] != self._model.geometry.rows:
            raise DronewatchError(
                "The separator's views are not the size of the encoder's model. Give every block"
                " the same model."
            )
        header = pmt.dict_add(packet.header, pmt.intern("model"), pmt.intern(str(self._folder)))
        return Packet(header, pack([*emitters, self._model.embed(emitters.views)]))
