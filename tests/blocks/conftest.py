import threading

import pytest
from gnuradio import gr
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt


class Collector(MessageBlock):
    def __init__(self):
        super().__init__("in", "anything")
        self.messages = []

    def receive(self, message):
        self.messages.append(record_from_pmt(message))


class Graph:
    """A real flowgraph that must end by itself."""

    def __init__(self, *chain):
        self.top, self.blocks = gr.top_block(), list(chain)
        self.top.connect(*chain)

    def collect(self, block, port):
        self.blocks.append(collector := Collector())
        self.top.msg_connect(block, port, collector, "in")
        return collector.messages

    def run(self, largest_chunk=10_000_000):
        self.top.start(largest_chunk)
        waiting = threading.Thread(target=self.top.wait, daemon=True)
        waiting.start()
        waiting.join(120)
        assert not waiting.is_alive(), "the flowgraph hangs"


@pytest.fixture
def graph():
    return Graph
