import threading
import weakref

import numpy as np
from gnuradio import blocks
from gnuradio.dronewatch._base import Block


class Remembering(Block):
    def __init__(self):
        super().__init__([np.uint8])
        self._local, self.made, self.alive = threading.local(), 0, weakref.WeakSet()

    def step(self, items):
        if not hasattr(self._local, "plan"):
            self._local.plan, self.made = threading.Event(), self.made + 1
            self.alive.add(self._local.plan)
        self.consume(0, 1)
        return 0


def test_what_is_local_to_a_blocks_thread_lasts_until_it_stops(graph):
    graph(blocks.vector_source_b([0] * 10), block := Remembering()).run()
    assert (block.made, len(block.alive)) == (1, 0)
