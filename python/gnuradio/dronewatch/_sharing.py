import logging
import time
from typing import Any

import pmt
from gnuradio.dronewatch._discovery import Pooling

from dronewatch.fleet.member import Member

log = logging.getLogger("dronewatch")

EVENTS = pmt.intern("events")
# In seconds. A command that is interrupted waits one for its blocks, and the tracker stops too.
FOR_THE_TRACKER, FLUSH_AT_STOP = 0.1, 0.6


class Sharing(Pooling):
    """Pools the unknowns for a hub. It hears the tracker's `events` only to outlast the tracker."""

    def __init__(self, member: Member) -> None:
        super().__init__(member.site)
        self._member, self._is_finished = member, False
        self.message_port_register_in(EVENTS)
        self.set_msg_handler(EVENTS, self.on_event)

    def on_event(self, _: Any) -> None:
        pass

    def on_start(self) -> None:
        self._is_finished = False
        self._member.start(self.fail)

    def finish(self) -> None:
        self.save()
        self._is_finished = True
        if not self._member.deliver():
            log.warning("The hub has not got everything. The site keeps it for its next run.")

    def on_stop(self) -> None:
        if not self._is_finished:
            self.save()
            time.sleep(FOR_THE_TRACKER)
            self._member.deliver(FLUSH_AT_STOP, renewed=False)
        self._member.stop()
