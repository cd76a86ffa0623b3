"""A sensor's side: send what it has heard until the hub has it, and take up the hub's models."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dronewatch.core.names import sensor_name
from dronewatch.core.paths import FROM_HUB, HUB_ID
from dronewatch.errors import DronewatchError
from dronewatch.fleet.connection import Connection
from dronewatch.fleet.downloads import Downloads
from dronewatch.fleet.messages import ANSWERS, HUB, MOST_ROWS, Batch, encode
from dronewatch.fleet.unsent import Owed, UnsentHistory, unsent_unknowns
from dronewatch.outputs.mqtt_login import Login, topic_level
from dronewatch.site.folder import ModelSource, Site

log = logging.getLogger(__name__)

# In seconds.
POLL = 0.05
PATIENCE = 8.0  # for the next piece of the model at the start, or the next answer at the end
FOR_A_RETAINED = 0.3
SILENCE, WARN_EVERY = 15.0, 600.0
REMEMBERED = 8  # batches, whose answer may only be late


class Sender:
    """One batch at a time, so the hub sets the pace and the broker queues nothing."""

    def __init__(self, owed: Callable[[int], Owed], pause: float, patience: float) -> None:
        self._owed, self._pause, self._patience = owed, pause, patience
        self._unanswered: dict[str, Owed] = {}
        self._due = self._sent_at = -math.inf
        self.emptied_at = -math.inf  # when it last owed nothing
        self.waiting_since: float | None = None

    def hurry(self) -> None:
        self._due = -math.inf

    def next_batch(self) -> bytes | None:
        if (now := time.monotonic()) < self._due:
            return None
        # Little, while nobody may be listening.
        owed = self._owed(1 if self._unanswered else MOST_ROWS)
        if not owed.rows:
            self._due, self.emptied_at, self.waiting_since = now + POLL, now, None
            self._unanswered.clear()
            return None
        self._unanswered[token := secrets.token_hex(8)] = owed
        if len(self._unanswered) > REMEMBERED:
            del self._unanswered[next(iter(self._unanswered))]
        self._sent_at, self._due = now, now + self._patience
        self.waiting_since = self.waiting_since or now
        return encode(Batch(token=token, rows=owed.rows))

    def answered(self, token: str) -> bool:
        if owed := self._unanswered.pop(token, None):
            owed.settle()
            self._unanswered.clear()
            self._due, self.waiting_since = self._sent_at + self._pause, None
        return owed is not None


class Member:
    """Joins a site to a hub. When it has been made, the site has the hub's model if one answers."""

    def __init__(self, site: Path | str, model: ModelSource, name: str, login: Login) -> None:
        if not site:
            raise DronewatchError("Sharing needs a site, to keep what the hub has not yet got.")
        if (name := sensor_name(name)) == HUB:
            raise DronewatchError(f"The name {HUB!r} is the hub's. Give the sensor another.")
        if Path(site, HUB_ID).exists():
            raise DronewatchError(f"{site} is a hub's site. Give the sensor one of its own.")
        self.site = Site.open_or_start(site, model)
        self._topic, self._connection = login.topic_of(name), Connection(login)
        self._answers = f"{login.topic_of(HUB)}/{ANSWERS}/{topic_level(name)}"
        is_new = not (self.site.folder / FROM_HUB).exists()
        history = UnsentHistory(self.site, lambda: self._downloads.version, is_new)
        self._downloads = Downloads(self.site, self._connection, login.topic_of(HUB))
        self._senders = {
            "history": Sender(history, pause=0.1, patience=1.0),
            "unknowns": Sender(partial(unsent_unknowns, self.site), pause=0.25, patience=4.0),
        }
        self._heard_at = self._warned_at = -math.inf
        self._thread, self._stopping = threading.Thread(), threading.Event()
        self._catch_up()

    def start(self, fail: Callable[[Exception], None]) -> None:
        self._downloads.may_change_frames = False
        self._stopping = threading.Event()
        arguments = self._thread, self._stopping, fail
        self._thread = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._thread.start()

    def deliver(self, patience: float = PATIENCE, renewed: bool = True) -> bool:
        """Wait until the hub has everything, or has not answered for so many seconds."""
        began = time.monotonic()
        while self._thread.is_alive():
            if all(one.emptied_at > began for one in self._senders.values()):
                return True
            if time.monotonic() > max(began, self._heard_at if renewed else began) + patience:
                break
            time.sleep(POLL / 2)
        return False

    def stop(self) -> None:
        self._stopping.set()

    def _catch_up(self) -> None:
        self._connect()
        downloads, self._heard_at = self._downloads, time.monotonic()
        give_up_at = math.inf
        while downloads.is_installing or (
            self._connection.is_open and time.monotonic() < give_up_at
        ):
            self._listen()
            if downloads.version and not downloads.is_installing:
                return
            if self._connection.unconfirmed or downloads.is_fetching:
                give_up_at = self._heard_at + PATIENCE
            else:  # a retained model would come right after the broker's confirmation
                give_up_at = min(give_up_at, time.monotonic() + FOR_A_RETAINED)

    def _run(
        self, before: threading.Thread, stopping: threading.Event, fail: Callable[[Exception], None]
    ) -> None:
        if before.is_alive():  # from before the flowgraph was locked
            before.join()
        while not stopping.is_set():
            try:
                self._connect()
                self._listen()
                self._send()
            except (DronewatchError, OSError) as error:
                self._warn(f"{error} Sharing is tried again.")
                stopping.wait(1)
            except Exception as error:
                fail(error)
                break
        self._connection.close()

    def _connect(self) -> None:
        if self._connection.open():
            self._connection.subscribe([self._answers])
            self._downloads.subscribe()
            for sender in self._senders.values():
                sender.hurry()

    def _listen(self) -> None:
        for message in self._connection.receive(POLL):
            if message.topic != self._answers:
                self._downloads.take(message)
                self._heard_at = time.monotonic()
            elif any(
                one.answered(message.payload.decode("latin-1")) for one in self._senders.values()
            ):
                self._heard_at = time.monotonic()
        self._downloads.step()

    def _send(self) -> None:
        for channel, sender in self._senders.items() if self._connection.is_open else ():
            # A hub whose frames are not known to fit might drop them, and the pool would be lost.
            if channel == "unknowns" and self._downloads.version is None and len(self.site.pool):
                continue
            if payload := sender.next_batch():
                self._connection.publish(f"{self._topic}/{channel}", payload)
            if time.monotonic() - (sender.waiting_since or math.inf) > SILENCE:
                self._warn(
                    "The hub does not answer, so the site keeps what it hears. Check that it runs,"
                    f" and that this login may write under {self._topic}/."
                )

    def _warn(self, text: str) -> None:
        if time.monotonic() - self._warned_at > WARN_EVERY:
            self._warned_at = time.monotonic()
            log.warning("%s", text)
