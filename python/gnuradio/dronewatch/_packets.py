"""Tagged streams. A packet's first item carries its length, and a dictionary about its frame."""

import math
import struct
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pmt
from gnuradio.dronewatch._base import Block
from numpy.typing import DTypeLike, NDArray

from dronewatch.errors import DronewatchError

LENGTH, HEADER = pmt.intern("packet_len"), pmt.intern("frame")
# Room for a few packets, so that one passes in one call.
BUFFER_BYTES = 1 << 19
# A writer learns that its reader has ended only from a full buffer, so no packet is tiny.
SMALLEST_PACKET = BUFFER_BYTES // 8
ARRAY_HEAD = struct.Struct("=cBxx3I")  # type code, rank, shape


class Packet(NamedTuple):
    header: Any  # a PMT dictionary
    items: np.ndarray


def pack(arrays: Iterable[np.ndarray]) -> NDArray[np.uint8]:
    """Each array after its type and shape, so that port types do not depend on the model."""
    packet = bytearray()
    for array in arrays:
        shape = (*array.shape, 0, 0)[:3]
        packet += ARRAY_HEAD.pack(array.dtype.char.encode(), array.ndim, *shape)
        packet += array.tobytes()
        packet += bytes(-len(packet) % ARRAY_HEAD.size)
    return np.frombuffer(packet.ljust(SMALLEST_PACKET, b"\0"), np.uint8)


def unpack(items: NDArray[np.uint8], count: int, sender: str) -> list[np.ndarray]:
    arrays, start = [], 0
    try:
        for _ in range(count):
            code, rank, *shape = ARRAY_HEAD.unpack_from(items.data, start)
            if rank == 0:
                raise ValueError("only padding is left")
            start += ARRAY_HEAD.size
            flat = np.frombuffer(items, code.decode(), math.prod(shape[:rank]), start)
            arrays.append(flat.reshape(shape[:rank]))
            start += flat.nbytes + -flat.nbytes % ARRAY_HEAD.size
    except (struct.error, TypeError, ValueError) as error:
        raise wrong_input(sender) from error
    return arrays


def wrong_input(sender: str) -> DronewatchError:
    return DronewatchError(
        f"A block got a stream that is not the {sender}'s. Connect framer, separator, encoder and"
        " gate in that order, with nothing between them."
    )


class PacketWriter(Block):
    """One that waits takes no input while a packet is going out, and so holds its source back."""

    def __init__(
        self, in_type: DTypeLike, out_type: type, room: int = BUFFER_BYTES, waits: bool = True
    ) -> None:
        super().__init__([in_type], [out_type])
        self.set_min_output_buffer(0, room)
        self._unsent: np.ndarray = np.empty(0, out_type)
        self._header = None
        # GNU Radio stops calling a block whose output is full.
        self._kept_free = 0 if waits else 1

    @property
    def is_behind(self) -> bool:
        return len(self._unsent) > 0

    def take(self, items: np.ndarray) -> None:
        """Consume some input, and `send` a packet if one is ready and it is not behind."""
        raise NotImplementedError

    def send(self, packet: Packet) -> None:
        self._header, self._unsent = packet

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [0 if self.is_behind and noutput_items > self._kept_free else 1]

    def step(self, *ports: np.ndarray) -> int:
        items, output = ports
        room = len(output) - self._kept_free
        if room == 0 or not self.is_behind:
            self.take(items)
        if room and self._header is not None:
            self.add_item_tag(0, self.nitems_written(0), LENGTH, pmt.from_long(len(self._unsent)))
            self.add_item_tag(0, self.nitems_written(0), HEADER, self._header)
            self._header = None
        count = min(room, len(self._unsent))
        output[:count], self._unsent = self._unsent[:count], self._unsent[count:]
        return count


class PacketReader:
    """Gathers a block's input into packets, however the scheduler cuts it, for `handle`."""

    def __init__(self, block: Block, sender: str, handle: Callable[[Packet], None]) -> None:
        self._sender, self._block, self._handle = sender, block, handle
        self._packet: Packet | None = None
        self._filled = 0
        self._in_step_since = 1  # which start of the block

    def read(self, items: np.ndarray) -> None:
        block = self._block
        if self._in_step_since != block.starts:
            self._find_next_packet(len(items))
            return
        if self._packet is None:
            lengths, headers = (block.get_tags_in_window(0, 0, 1, key) for key in (LENGTH, HEADER))
            if not (lengths and headers):
                raise wrong_input(self._sender)
            empty = np.empty(pmt.to_long(lengths[0].value), items.dtype)
            self._packet, self._filled = Packet(headers[0].value, empty), 0
        packet = self._packet
        count = min(len(items), len(packet.items) - self._filled)
        packet.items[self._filled : self._filled + count] = items[:count]
        self._filled += count
        block.consume(0, count)
        if self._filled == len(packet.items):
            self._packet = None
            block.after_work(partial(self._handle, packet))

    def _find_next_packet(self, count: int) -> None:
        """GNU Radio empties its buffers at `unlock()` and at a restart, which cuts a packet."""
        block, self._packet = self._block, None
        tags = block.get_tags_in_window(0, 0, count, LENGTH)
        block.consume(0, min((tag.offset - block.nitems_read(0) for tag in tags), default=count))
        if tags:
            self._in_step_since = block.starts
