from typing import Any

import pmt
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt, to_pmt

from dronewatch.core.bands import parse_bands
from dronewatch.core.records import FrameRecord
from dronewatch.errors import DronewatchError
from dronewatch.events.scanning import Scan

COMMAND = pmt.intern("command")


class scanner(MessageBlock):
    """Frame records in; tuning commands out, which step a radio across the bands."""

    def __init__(
        self,
        bands: str = "2.4",
        samp_rate: float = 20e6,
        driver: str = "uhd",
        lo_offset: float = 0.0,
    ) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_out(COMMAND)
        if driver not in ("uhd", "soapy"):
            raise DronewatchError(f"The scanner's driver must be uhd or soapy, not {driver!r}.")
        self.scan = Scan(parse_bands(bands), samp_rate)
        # Without `tag`, UHD does not mark the stream. Without `lo_offset`, it sets that to zero.
        self._extras = {"lo_offset": float(lo_offset), "tag": True} if driver == "uhd" else {}

    def receive(self, message: Any) -> None:
        with self.reading(message):
            freq = self.scan.update(FrameRecord.from_dict(record_from_pmt(message)))
        if freq is not None:
            self.message_port_pub(COMMAND, to_pmt({"freq": freq, **self._extras}))
