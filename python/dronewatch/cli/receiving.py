"""What the commands that run a flowgraph share."""

import logging
import os
import signal
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dronewatch.core.bands import parse_bands
from dronewatch.errors import DronewatchError

if TYPE_CHECKING:
    from gnuradio.dronewatch.headless import Flowgraph
    from gnuradio.dronewatch.radios import Radio

    from dronewatch.frames.geometry import Geometry

log = logging.getLogger(__name__)

GAIN = 30.0


def names_a_radio(inputs: list[str]) -> bool:
    found = any(source.startswith(("uhd:", "soapy:")) for source in inputs)
    if found and len(inputs) > 1:
        raise DronewatchError("A radio must be the only input. Run one command for each radio.")
    return found


def check_duration(duration: float | None) -> None:
    if duration is not None and not 0 < duration < 1e9:
        raise DronewatchError(f"--duration must be a positive number of seconds, not {duration:g}.")


def import_blocks() -> Any:
    # Until the flowgraph runs there is nothing to tidy, and an exception would break an import.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # GNU Radio logs to stdout unless told otherwise, and stdout is for data.
    os.environ["GR_CONF_LOG_LOG_FILE"] = "stderr"
    try:
        from gnuradio import dronewatch
    except ImportError as error:
        raise DronewatchError(
            f"GNU Radio cannot be imported ({error}). Run `dronewatch doctor` for the remedy. For"
            " recordings, `dronewatch classify` does not need it."
        ) from error
    return dronewatch


@dataclass(frozen=True)
class Tuning:
    """A radio as the options describe it."""

    source: str
    rate: float | None
    freq: float | None
    gain: float
    antenna: str | None
    lo_offset: float
    scan: list[str] | None = None
    settle_time: float = 0

    def open(self, wanted_rate: float) -> tuple["Radio", Any]:
        """The tuned radio, and its scanner if it has one. Without a rate, it aims at this one."""
        if self.scan and self.freq:
            raise DronewatchError("--scan chooses the frequencies itself. Drop --freq.")
        if not (self.scan or self.freq):
            raise DronewatchError(f"Say where to tune {self.source}, as in --freq 2.44e9.")
        bands = ",".join(self.scan or [])
        parse_bands(bands)  # a radio takes seconds to open, so a slip is found first
        blocks, freq, scanner = import_blocks(), self.freq or 0, None
        from gnuradio.dronewatch.radios import Radio

        radio = Radio.open(self.source, self.lo_offset)
        radio.set_rate(self.rate, wanted_rate)
        if self.scan:
            driver = self.source.partition(":")[0]
            scanner = blocks.scanner(bands, radio.rate, driver, self.lo_offset, radio.bandwidth)
            radio.check_reach(min(scanner.scan.plan))
            radio.check_reach(max(scanner.scan.plan))
            freq = scanner.scan.freq
        radio.tune(freq, self.gain, self.antenna)
        where = f"scanning {bands}" if self.scan else f"at {radio.freq / 1e6:g} MHz"
        log.info("The radio runs at %g MS/s, %s.", radio.rate / 1e6, where)
        return radio, scanner

    def monitor(
        self, geometry: "Geometry", duration: float | None, **settings: Any
    ) -> tuple["Flowgraph", Any]:
        """A flowgraph from this radio into a monitor, and that monitor."""
        rate = self.rate or geometry.rate or 1
        geometry.at(rate, self.source)
        radio, scanner = self.open(rate)
        geometry.at(radio.rate, self.source)
        from gnuradio.dronewatch.headless import Flowgraph

        monitor = import_blocks().monitor(
            radio.rate,
            radio.freq,
            live=True,
            settle_time=radio.latency + self.settle_time,
            input_type=radio.input_type,
            **settings,
        )
        monitor.framer.name_source(self.source)
        graph = Flowgraph(monitor, monitor.parts)
        graph.receive(radio, radio.block, duration, scanner)
        return graph, monitor
