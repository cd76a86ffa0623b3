"""What a receiver has been told and still believes: links on the air, and the sensor's state."""

import time
from typing import Any

from dronewatch.core.records import STOPPED, Json


def is_status(message: Json) -> bool:
    return "state" in message and "event" not in message


class Standing:
    """Keeps the story that one receiver hears whole: each link appears once, and then goes once."""

    def __init__(self) -> None:
        self._status: Json = {}
        self._links: dict[tuple[Any, Any], Json] = {}
        # Ended here at a stop, while their tracker may go on with them after a restart.
        self._ended: set[tuple[Any, Any]] = set()

    @property
    def state(self) -> str | None:
        return self._status.get("state")

    def follow(self, message: Json) -> Json | None:
        """What to tell for this message, if anything."""
        if is_status(message):
            repeated = message["state"] == self.state == STOPPED
            self._status = message
            return None if repeated else message
        kind, link = message.get("event"), (message.get("source"), message.get("id"))
        if kind == "gone":
            if self._links.pop(link, None) is None and link in self._ended:
                self._ended.remove(link)
                return None
        elif kind in ("appeared", "updated"):
            if link in self._ended:
                self._ended.remove(link)
                message = message | {"event": "appeared"}
            self._links[link] = message
        return message

    def endings(self) -> list[Json]:
        """The messages that leave nothing standing. They are still to be followed."""
        now = {"time": time.time()}
        self._ended.update(self._links)
        # A recording's time does not pass between its events.
        endings = [
            one | {"event": "gone", "state": STOPPED} | (now if one.get("live") else {})
            for one in self._links.values()
        ]
        if self.state not in (None, STOPPED):
            endings.append(self._status | {"state": STOPPED} | now)
        return endings
