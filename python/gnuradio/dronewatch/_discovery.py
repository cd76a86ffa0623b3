from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import unknown_from_pdu
from gnuradio.dronewatch._models import shared_model

from dronewatch.defaults import MIN_CLUSTER
from dronewatch.errors import DronewatchError
from dronewatch.learner import Learner
from dronewatch.site import Site


class discovery(MessageBlock):
    """Pools the unknowns in a site, and has a separate process learn their clusters."""

    def __init__(self, site: str, model: str = "", min_size: int = MIN_CLUSTER) -> None:
        super().__init__("unknown", "the gate's `unknown`")
        if not site:
            raise DronewatchError("Discovery has no site. Name a folder for it to learn into.")
        self._site = Site.open_or_start(site, model)
        self._dimensions = shared_model(self._site.current).gate.dimensions
        self._learner = Learner(self._site, min_size, self.fail)

    def receive(self, message: Any) -> None:
        try:
            unknown = unknown_from_pdu(message, self._dimensions)
        except (KeyError, TypeError, ValueError) as error:
            raise self.malformed(message) from error
        self._site.add([unknown])
        self._learner.start_if_due()

    def finish(self) -> None:
        self._learner.finish()

    def stop(self) -> bool:
        self._learner.cancel()
        return True
