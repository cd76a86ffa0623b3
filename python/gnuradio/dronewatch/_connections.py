"""Let a flowgraph keep the blocks that it connects, and let a sender find who hears it.

GNU Radio keeps only the C++ half of a Python block, and crashes once the other half is collected.
It also names a port's subscribers without giving them. Only `connect` and its kin see both a block
and its flowgraph, so they are wrapped here.
"""

import functools
import threading
import weakref
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import pmt
from gnuradio import gr

_lock = threading.RLock()
_connected: "weakref.WeakSet[Any]" = weakref.WeakSet()


class Listener(NamedTuple):
    block: Any
    port: Any

    @property
    def queued(self) -> int:
        return self.block.nmsgs(self.port)

    @property
    def has_ended(self) -> bool:
        detail = self.block.detail()
        return detail is None or detail.done() or self.block.finished()


def listeners(sender: Any) -> dict[str, list[Listener]]:
    """By the name of the sender's port."""
    with _lock:
        blocks = {one.alias(): one for one in _connected}
    found: dict[str, list[Listener]] = {}
    for port in pmt.to_python(sender.message_ports_out()):
        found[port], subscribers = [], sender.message_subscribers(pmt.intern(port))
        while pmt.is_pair(subscribers):
            if (alias := pmt.symbol_to_string(pmt.caar(subscribers))) in blocks:
                found[port].append(Listener(blocks[alias], pmt.cdar(subscribers)))
            subscribers = pmt.cdr(subscribers)
    return found


def keep_buffer_sizes() -> None:
    """GNU Radio notes a buffer's size as its maximum, and at a restart then ignores the minimum.

    The radio before a framer needs its large buffer as much as our own blocks do.
    """
    with _lock:
        wired = [one for one in _connected if hasattr(one, "detail") and one.detail()]
    for block in wired:
        for port in range(block.detail().noutputs()):
            if 0 < block.min_output_buffer(port) <= block.max_output_buffer(port):
                block.set_max_output_buffer(port, -1)


def _counting(method: Callable[..., None], change: int) -> Callable[..., None]:
    @functools.wraps(method)
    def counted(graph: Any, *points: Any, **named: Any) -> None:
        method(graph, *points, **named)
        ends = (one[0] if isinstance(one, tuple | list) else one for one in points)
        blocks = [one for one in (*ends, *named.values()) if hasattr(one, "to_basic_block")]
        with _lock:
            _connected.update(blocks)
            kept = _kept_by(graph)
            for block in blocks + blocks[1:-1]:  # the middle of a chain has two edges
                kept[block] += change
                if kept[block] <= 0 or block is graph:
                    del kept[block]

    return counted


def _kept_by(graph: Any) -> Counter[Any]:
    """Its blocks, and the edges of each."""
    if "_dronewatch_blocks" not in vars(graph):
        graph._dronewatch_blocks = Counter()
        if isinstance(graph, gr.top_block):
            weakref.finalize(graph, _halt, graph._impl)
    return graph._dronewatch_blocks


def _halt(top_block: Any) -> None:
    """When it is collected, or at exit. Its destructor would wait too, but holding the GIL."""
    gr.top_block_stop_unlocked(top_block)
    gr.top_block_wait_unlocked(top_block)


for _name, _change in (
    ("connect", 1),
    ("msg_connect", 1),
    ("disconnect", -1),
    ("msg_disconnect", -1),
):
    setattr(gr.hier_block2, _name, _counting(getattr(gr.hier_block2, _name), _change))
