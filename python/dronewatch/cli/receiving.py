"""What the commands that run a flowgraph share."""

import os
import signal
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dronewatch.errors import DronewatchError

if TYPE_CHECKING:
    from gnuradio.dronewatch.headless import Flowgraph
    from gnuradio.dronewatch.radios import Radio

    from dronewatch.frames.geometry import Geometry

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

    def settle(self, rate: float) -> tuple["Radio", Any]:
        """The radio's settings, and its scanner if it has one. `rate` serves if none was given."""
        blocks, rate, freq, scanner = import_blocks(), self.rate or rate, self.freq, None
        from gnuradio.dronewatch.radios import Radio

        if self.scan and freq:
            raise DronewatchError("--scan chooses the frequencies itself. Drop --freq.")
        if self.scan:
            driver = self.source.partition(":")[0]
            scanner = blocks.scanner(",".join(self.scan), rate, driver, self.lo_offset)
            freq = scanner.scan.freq
        if not freq:
            raise DronewatchError(f"Say where to tune {self.source}, as in --freq 2.44e9.")
        return Radio(self.source, rate, freq, self.gain, self.antenna, self.lo_offset), scanner

    def monitor(
        self, geometry: "Geometry", duration: float | None, **settings: Any
    ) -> tuple["Flowgraph", Any]:
        """A flowgraph from this radio into a monitor, and that monitor."""
        radio, scanner = self.settle(geometry.rate or 1)
        geometry.at(radio.rate, self.source)
        from gnuradio.dronewatch.headless import Flowgraph

        source = radio.open()
        monitor = import_blocks().monitor(
            radio.rate,
            radio.freq,
            live=True,
            settle_time=self.settle_time,
            input_type=radio.input_type,
            **settings,
        )
        monitor.framer.name_source(self.source)
        graph = Flowgraph(monitor, monitor.parts)
        graph.receive(radio, source, duration, scanner)
        return graph, monitor
