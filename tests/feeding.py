import threading

import pmt
from gnuradio import gr
from gnuradio.dronewatch._messages import record_to_pmt, to_pmt

PATIENCE = 60


class Feed(gr.basic_block):
    """A running flowgraph that sends a sink whatever a test gives it."""

    def __init__(self, sink):
        super().__init__("feed", [], [])
        self.sink, self._out, self._top = sink, pmt.intern("out"), gr.top_block()
        self.message_port_register_out(self._out)
        self._top.msg_connect(self, "out", sink, "in")
        self._top.start()

    def send(self, *records):
        for one in records:
            self.message_port_pub(
                self._out, (record_to_pmt if "detections" in one else to_pmt)(one)
            )

    def end(self):
        """As when the input ends."""
        done = pmt.cons(pmt.intern("done"), pmt.from_long(1))
        self.to_basic_block()._post(pmt.intern("system"), done)
        self._wait()

    def interrupt(self):
        self._top.stop()
        self._wait()

    def restart(self):
        self.interrupt()
        self._top.start()

    def _wait(self):
        waiting = threading.Thread(target=self._top.wait, daemon=True)
        waiting.start()
        waiting.join(PATIENCE)
        assert not waiting.is_alive(), "the flowgraph hangs"
