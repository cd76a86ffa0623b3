#!/usr/bin/env python3
"""Add the monitor to a flowgraph that you already have, and act on its events."""

from typing import Any

import pmt
from gnuradio import analog, dronewatch, gr

SAMP_RATE = 20e6
CENTER_FREQ = 2.44e9


class Alarm(gr.basic_block):
    """Your own block. This one prints; yours might switch a relay."""

    def __init__(self) -> None:
        super().__init__("alarm", in_sig=[], out_sig=[])
        self.message_port_register_in(pmt.intern("events"))
        self.set_msg_handler(pmt.intern("events"), self.on_event)

    def on_event(self, message: Any) -> None:
        event = pmt.to_python(message)
        if event["event"] == "appeared":
            print(f"Alarm: {event['label'] or 'an unknown link'} at {event['snr_db']:.0f} dB SNR")


def main() -> None:
    # The flowgraph that you have. Simulated air stands in for its radio.
    graph = gr.top_block()
    radio = dronewatch.simulator_source("elrs_flrc_500hz", SAMP_RATE, CENTER_FREQ, duration=1)
    power = analog.probe_avg_mag_sqrd_c(threshold_db=0, alpha=1e-6)
    graph.connect(radio, power)

    # What you add.
    monitor = dronewatch.monitor(SAMP_RATE, CENTER_FREQ)
    alarm = Alarm()
    graph.connect(radio, monitor)
    graph.msg_connect(monitor, "events", alarm, "events")

    graph.run()
    print(f"Mean power: {power.level():.2g} of full scale")


if __name__ == "__main__":
    main()
