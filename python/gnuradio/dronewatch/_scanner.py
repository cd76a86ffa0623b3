from typing import Any

import pmt
from gnuradio import gr
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt, to_pmt

from dronewatch.core.bands import parse_bands
from dronewatch.core.records import FrameRecord, Json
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
        bandwidth: float = 0.0,
    ) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_out(COMMAND)
        if driver not in ("uhd", "soapy"):
            raise DronewatchError(f"The scanner's driver must be uhd or soapy, not {driver!r}.")
        self.scan = Scan(parse_bands(bands), min(samp_rate, bandwidth or samp_rate))
        # Without `tag`, UHD does not mark the stream. Without `lo_offset`, it sets that to zero.
        self._extras = (
            {"lo_offset": float(lo_offset), "tag": True}
            if driver == "uhd"
            else _soapy_extras(float(samp_rate), float(bandwidth))
        )

    def command(self, freq: float) -> Any:
        return to_pmt({"freq": freq, **self._extras})

    def receive(self, message: Any) -> None:
        with self.reading(message):
            freq = self.scan.update(FrameRecord.from_dict(record_from_pmt(message)))
        if freq is not None:
            self.message_port_pub(COMMAND, self.command(freq))


def _soapy_extras(rate: float, bandwidth: float) -> Json:
    """What makes gr-soapy mark the stream with its new frequency."""
    release = int(gr.minor_version())
    if release < 5:
        raise DronewatchError(
            f"GNU Radio {gr.version()} does not say where a Soapy radio is tuned. Scanning one"
            " needs 3.10.5 or newer, which `make env GNURADIO=conda` installs."
        )
    if release > 5:
        return {}
    # 3.10.5 marks only a new rate, which resets a HackRF's filter. The last key is obeyed first.
    return {"bandwidth": bandwidth, "rate": rate} if bandwidth else {"rate": rate}
