"""What all the blocks share: failing without a hang, ending without a loss, and bounded queues."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from gnuradio.dronewatch._buffers import as_array
from gnuradio.dronewatch._connections import Listener, keep_buffer_sizes, listeners
from gnuradio.dronewatch._thread_state import forget_thread, remember_thread
from numpy.typing import DTypeLike

from dronewatch import NULL_HANDLER
from dronewatch.errors import DronewatchError

log = logging.getLogger("dronewatch")
# A block has no caller to raise an error to, so it must be heard where no logging is set up.
log.removeHandler(NULL_HANDLER)

WORK_DONE = -1
SYSTEM, JOB, LIVE = pmt.intern("system"), pmt.intern("job"), pmt.intern("live")
SENDER_STOPPED = pmt.intern("sender_stopped")
# GNU Radio's message queues have no bound, so a sender looks at them before it adds more.
LONGEST_QUEUE = 256
PAUSE = 0.002  # seconds between looks
_running: "set[Block]" = set()


class Block(gr.basic_block):
    """GNU Radio lets an exception end one thread and hang the rest, so none may reach it.

    It also stops and starts every block at `lock()` and `unlock()`, and empties their buffers.
    """

    def __init__(self, in_sig: Sequence[DTypeLike] = (), out_sig: Sequence[type] = ()) -> None:
        super().__init__(f"dronewatch_{type(self).__name__}", list(in_sig), list(out_sig))
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.error: Exception | None = None
        self.starts = 0
        self._types = [np.dtype(one) for one in (*in_sig, *out_sig)]
        self._job: Callable[[], None] | None = None
        self._listeners: dict[str, list[Listener]] = {}
        self._dropped_for: set[str] = set()
        self.message_port_register_in(JOB)
        self.set_msg_handler(JOB, self.on_job)

    def fail(self, error: Exception) -> None:
        """Log the first error, and keep it for whoever runs the flowgraph."""
        if self.error is None:
            expected = isinstance(error, DronewatchError | OSError)
            log.error("Error: %s", error, exc_info=None if expected else error)
            self.error = error

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(error)

    def start(self) -> bool:
        """No block works until all have started."""
        remember_thread()
        self.starts += 1
        _running.add(self)
        with self.catching():
            self._listeners = listeners(self)
            keep_buffer_sizes()
            self.on_start()
        return True

    def stop(self) -> bool:
        with self.catching():
            self.on_stop()
        _running.discard(self)
        hearing, self._listeners = self._hearing(), {}
        for block in hearing:
            if isinstance(block, MessageBlock):
                block._post(SYSTEM, SENDER_STOPPED)
        forget_thread()
        return True

    def on_start(self) -> None:
        pass

    def on_stop(self) -> None:
        pass

    def is_heard(self, port: Any) -> bool:
        return not pmt.is_null(self.message_subscribers(port))

    def is_congested(self, port: Any) -> bool:
        """Whether to wait for a block that hears this port, or for one after it."""
        return any(map(_is_behind, self._listeners.get(pmt.symbol_to_string(port), ())))

    def message_port_pub(self, port: Any, message: Any) -> None:
        """A radio cannot wait for another's block, so that one loses its oldest messages."""
        for one in self._listeners.get(pmt.symbol_to_string(port), ()):
            if one.queued < LONGEST_QUEUE or isinstance(one.block, MessageBlock):
                continue
            if one.has_ended or _is_live(message):
                while one.queued >= LONGEST_QUEUE:
                    one.block.delete_head_nowait(one.port)
                if (name := one.block.alias()) not in self._dropped_for:
                    self._dropped_for.add(name)
                    log.warning("Dropping the oldest messages for %s, which takes too few.", name)
        self.gateway.message_port_pub(port, message)

    def _hearing(self) -> list[Any]:
        return [one.block for some in self._listeners.values() for one in some]

    def after_work(self, job: Callable[[], None]) -> None:
        """Do something slow between two calls of `step`, by a message to itself.

        While a block is in a call, the one before it stalls as soon as it has nothing to send.
        """
        self._job = job
        self._post(JOB, pmt.PMT_NIL)

    def on_job(self, _: Any) -> None:
        job, self._job = self._job, None
        with self.catching():
            assert job
            job()

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1] * ninputs

    def handle_general_work(
        self, room: int, counts: list[int], inputs: list[Any], outputs: list[Any]
    ) -> int:
        """GNU Radio's own makes a class for each buffer, which takes longer than most steps."""
        try:
            ports = map(as_array, inputs + outputs, self._types, counts + [room] * len(outputs))
            return WORK_DONE if self.error else self.step(*ports)
        except Exception as error:
            self.fail(error)
            return WORK_DONE

    def step(self, *ports: Any) -> int:
        raise NotImplementedError


class MessageBlock(Block):
    """Takes messages on one port, and ends when their senders have.

    GNU Radio would end it with the first of them. It waits for all that are blocks of ours.
    """

    def __init__(self, port: str, expected: str) -> None:
        super().__init__()
        self._port, self._expected = pmt.intern(port), expected
        self._done: Any = None
        self.message_port_register_in(self._port)
        self.set_msg_handler(self._port, self.on_message)
        self.set_msg_handler(SYSTEM, self.on_system)

    def start(self) -> bool:
        self._done = None
        while not self.empty_p(SYSTEM):  # what is left there would end this run for the last one
            self.delete_head_nowait(SYSTEM)
        return super().start()

    def is_swamped(self) -> bool:
        return self.nmsgs(self._port) > LONGEST_QUEUE

    def receive(self, message: Any) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The last chance to send messages. Others' blocks can lose those sent from `stop()`."""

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
        with self.catching():
            self.receive(message)

    def drain(self) -> None:
        while not self.empty_p(self._port):
            self.on_message(self.delete_head_nowait(self._port))

    def on_system(self, message: Any) -> None:
        if not pmt.eq(message, SENDER_STOPPED):
            self._done = message
        if self._done is None or self.finished():
            return
        if any(self in sender._hearing() for sender in _running.copy()):
            return
        # `done` travels in a queue of its own, and can overtake the senders' last messages.
        self.drain()
        with self.catching():
            self.finish()
        self.system_handler(self._done)


def _is_behind(listener: Listener) -> bool:
    block = listener.block
    if isinstance(block, MessageBlock):
        return block in _running and block.is_swamped()
    if listener.queued <= LONGEST_QUEUE:
        return False
    # A port with no handler may never be read, and GNU Radio bounds that one itself.
    return not (listener.has_ended or block.empty_handled_p())


def _is_live(message: Any) -> bool:
    values = pmt.car(message) if pmt.is_pdu(message) else message
    return not (pmt.is_dict(values) and pmt.is_false(pmt.dict_ref(values, LIVE, pmt.PMT_T)))
