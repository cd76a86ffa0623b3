"""What all the blocks share: failing without a hang, and ending without a loss."""

import logging
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pmt
from gnuradio import gr
from numpy.typing import DTypeLike

from dronewatch import NULL_HANDLER
from dronewatch.errors import DronewatchError

log = logging.getLogger("dronewatch")
# A block has no caller to raise an error to, so it must be heard where no logging is set up.
log.removeHandler(NULL_HANDLER)

WORK_DONE = -1
SYSTEM, JOB = pmt.intern("system"), pmt.intern("job")
# GNU Radio's message queues have no bound, so a sender looks at them before it adds more.
LONGEST_QUEUE = 256
PAUSE = 0.002  # seconds between looks
_receivers: "weakref.WeakValueDictionary[str, MessageBlock]" = weakref.WeakValueDictionary()


class Block(gr.basic_block):
    """GNU Radio lets an exception end one thread and hang the rest, so none may reach it."""

    def __init__(self, in_sig: Sequence[DTypeLike] = (), out_sig: Sequence[type] = ()) -> None:
        super().__init__(f"dronewatch_{type(self).__name__}", list(in_sig), list(out_sig))
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.error: Exception | None = None
        self._job: Callable[[], None] | None = None
        self.message_port_register_in(JOB)
        self.set_msg_handler(JOB, self.on_job)

    def fail(self, error: Exception) -> None:
        """Log the first error, and keep it for whoever runs the flowgraph."""
        if self.error is None:
            expected = isinstance(error, DronewatchError | OSError)
            log.error("Error: %s", error, exc_info=None if expected else error)
            self.error = error

    def is_heard(self, port: Any) -> bool:
        return not pmt.is_null(self.message_subscribers(port))

    def is_congested(self, port: Any) -> bool:
        """Whether a block of ours that hears this port, or one after it, has fallen behind."""
        subscribers = self.message_subscribers(port)
        while pmt.is_pair(subscribers):
            receiver = _receivers.get(pmt.symbol_to_string(pmt.caar(subscribers)))
            if receiver is not None and receiver.is_swamped():
                return True
            subscribers = pmt.cdr(subscribers)
        return False

    def after_work(self, job: Callable[[], None]) -> None:
        """Do something slow between two calls of `step`, by a message to itself.

        While a block is in a call, the one before it stalls as soon as it has nothing to send.
        """
        self._job = job
        self._post(JOB, pmt.PMT_NIL)

    def on_job(self, _: Any) -> None:
        job, self._job = self._job, None
        try:
            assert job
            job()
        except Exception as error:
            self.fail(error)

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1] * ninputs

    def general_work(self, input_items: list[Any], output_items: list[Any]) -> int:
        try:
            return WORK_DONE if self.error else self.step(*input_items, *output_items)
        except Exception as error:
            self.fail(error)
            return WORK_DONE

    def step(self, *ports: Any) -> int:
        raise NotImplementedError


class MessageBlock(Block):
    """Takes messages on one port, and ends when their sender does."""

    def __init__(self, port: str, expected: str) -> None:
        super().__init__()
        self._port, self._expected = pmt.intern(port), expected
        self.message_port_register_in(self._port)
        self.set_msg_handler(self._port, self.on_message)
        self.set_msg_handler(SYSTEM, self.on_system)

    def start(self) -> bool:
        _receivers[self.alias()] = self  # not sooner, because GRC sets aliases afterwards
        return True

    def is_swamped(self) -> bool:
        return self.nmsgs(self._port) > LONGEST_QUEUE

    def receive(self, message: Any) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The last chance to send messages. Those sent from `stop()` can be lost."""

    @contextmanager
    def reading(self, message: Any) -> Iterator[None]:
        """A fault inside is the message's, unless a command wired the port and expects nothing."""
        try:
            yield
        except (KeyError, TypeError, ValueError) as error:
            if not self._expected:
                raise
            port, shown = pmt.symbol_to_string(self._port), pmt.write_string(message)[:80]
            raise DronewatchError(
                f"{self.name()} got a malformed message on `{port}`: {shown!r}."
                f" Connect that port to {self._expected}."
            ) from error

    def on_message(self, message: Any) -> None:
        try:
            self.receive(message)
        except Exception as error:
            self.fail(error)

    def on_system(self, message: Any) -> None:
        # `done` travels in a queue of its own, and can overtake the sender's last messages.
        while not self.empty_p(self._port):
            self.on_message(self.delete_head_nowait(self._port))
        try:
            self.finish()
        except Exception as error:
            self.fail(error)
        self.system_handler(message)
