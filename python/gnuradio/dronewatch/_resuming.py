"""Read packets across `unlock()` and restarts, at which GNU Radio empties its buffers."""

from collections.abc import Callable

import numpy as np
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._packets import LENGTH, Packet, PacketReader


class ResumingReader(PacketReader):
    """Drops the packet that was cut, and goes on at the next."""

    def __init__(self, block: Block, sender: str, handle: Callable[[Packet], None]) -> None:
        super().__init__(block, sender, handle)
        self._in_step_since = 1  # which start of the block

    def read(self, items: np.ndarray) -> None:
        block = self._block
        if self._in_step_since == block.starts:
            super().read(items)
            return
        self._packet = None
        tags = block.get_tags_in_window(0, 0, len(items), LENGTH)
        block.consume(
            0, min((tag.offset - block.nitems_read(0) for tag in tags), default=len(items))
        )
        if tags:
            self._in_step_since = block.starts
