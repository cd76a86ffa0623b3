"""What every output is."""

from abc import ABC, abstractmethod
from typing import Any

from dronewatch.core.records import Json
from dronewatch.outputs.text import json_line


class Output(ABC):
    """Where messages go. An `Outbox` queues them, and calls `send` and `close` from its thread.

    The constructor checks its settings and raises DronewatchError, but does not connect.
    """

    name: str  # for the log
    patience = 3.0  # at the end of the input, the seconds that one delivery may take
    # Whether it gets that time after Ctrl-C too, since nothing else would end its alarms.
    outlasts_a_stop = False

    def encode(self, message: Json) -> Any:
        """What `send` gets for a message: by default, its line of JSON."""
        return json_line(message)

    def encode_state(self, status: Json) -> Any:
        """What `send` gets for a status whose `state` is new: by default, nothing."""
        return None

    def note_status(self, status: Json) -> None:  # noqa: B027
        """Each status, as it comes and from another thread. It is not queued."""

    @abstractmethod
    def send(self, batch: list[Any]) -> None:
        """May block. An empty batch is the chance to connect, or to keep a connection alive.

        After an `OSError` or `Refused`, the output is closed and gets the batch again, less what
        it has deleted from it.
        """

    def close(self) -> None:  # noqa: B027
        """`send` may be called again afterwards."""
