"""Open a radio from the text that a command was given."""

from dataclasses import dataclass
from typing import Any

from dronewatch.errors import DronewatchError

# Of the buffer after a radio, which rides out the chain's slow moments.
BUFFER_SECONDS, BUFFER_SAMPLES = 0.25, (1 << 16, 1 << 26)


def buffer_for(rate: float) -> int:
    return min(max(round(BUFFER_SECONDS * rate), BUFFER_SAMPLES[0]), BUFFER_SAMPLES[1])


@dataclass(frozen=True)
class Radio:
    source: str
    rate: float
    freq: float
    gain: float
    antenna: str | None
    lo_offset: float

    @property
    def driver(self) -> str:
        return self.source.partition(":")[0]

    @property
    def input_type(self) -> str:
        """What a USRP sends anyway, and half the memory to move."""
        return "sc16" if self.driver == "uhd" else "fc32"

    @property
    def command_port(self) -> str:
        return "command" if self.driver == "uhd" else "cmd"

    @property
    def buffer_samples(self) -> int:
        return buffer_for(self.rate)

    def open(self) -> Any:
        arguments, is_usrp = self.source.partition(":")[2], self.driver == "uhd"
        try:
            radio = self._usrp(arguments) if is_usrp else self._soapy(arguments)
        except (ImportError, LookupError, RuntimeError, ValueError) as error:
            finder = "uhd_find_devices" if is_usrp else "SoapySDRUtil --find"
            raise DronewatchError(
                f"Cannot open {self.source}: {' '.join(str(error).split())}. Check the cable, the"
                f" arguments and the settings; `{finder}` lists the radios."
            ) from error
        radio.set_min_output_buffer(0, self.buffer_samples)
        return radio

    def _usrp(self, arguments: str) -> Any:
        from gnuradio import uhd

        radio = uhd.usrp_source(arguments, uhd.stream_args(cpu_format="sc16", channels=[0]))
        radio.set_samp_rate(self.rate)
        radio.set_center_freq(uhd.tune_request(self.freq, self.lo_offset))
        radio.set_gain(self.gain)
        if self.antenna:
            radio.set_antenna(self.antenna)
        return radio

    def _soapy(self, arguments: str) -> Any:
        from gnuradio import soapy

        tuning = f"OFFSET={self.lo_offset:.0f}" if self.lo_offset else ""
        radio = soapy.source(arguments, "fc32", 1, "", "", [tuning], [""])
        radio.set_sample_rate(0, self.rate)
        radio.set_frequency(0, self.freq)
        radio.set_gain(0, self.gain)
        if self.antenna:
            radio.set_antenna(0, self.antenna)
        return radio
