"""Any other radio, through SoapySDR."""

import math
from collections.abc import Sequence
from typing import Any

from dronewatch.errors import DronewatchError

# Above these rates the drivers lose samples on USB, and report no overflow.
SUSTAINED_RATES = {"plutosdr": 4e6, "rtlsdr": 2.4e6}


def _nearest_of_each(ranges: Sequence[Any], value: float) -> list[float]:
    """A driver that lists no ranges may take anything."""
    return [min(max(value, one.minimum()), one.maximum()) for one in ranges] or [value]


def _nearest(ranges: Sequence[Any], value: float) -> float:
    return min(_nearest_of_each(ranges, value), key=lambda one: abs(one - value))


class Soapy:
    input_type = "fc32"
    command_port = "cmd"
    finder = "SoapySDRUtil --find"
    clock = math.inf  # drivers do not say
    in_transit = 1 << 18  # two USB transfers of a HackRF or an RTL-SDR

    def __init__(self, arguments: dict[str, str], lo_offset: float) -> None:
        from gnuradio import soapy

        # gr-soapy does not say which driver it took, and that may even be a sound card's.
        if not (driver := arguments.get("driver")):
            raise DronewatchError(
                f"Name the radio's driver, as in soapy:driver=hackrf. `{self.finder}` lists them."
            )
        address = ",".join(f"{key}={value}" for key, value in arguments.items())
        tuning = f"OFFSET={lo_offset:.0f}" if lo_offset else ""
        try:
            self.block = soapy.source(address, "fc32", 1, "", "", [tuning], [""])
        except ValueError as error:
            if "tune argument OFFSET" not in str(error):
                raise
            raise DronewatchError(
                f"The {driver} driver has no offset tuning. Drop --lo-offset, and tune beside a"
                " link that the DC spike would hide."
            ) from error
        self.sustained_rate = SUSTAINED_RATES.get(arguments.get("remote:driver", driver), math.inf)
        self.bandwidth, self._lo_offset = 0.0, lo_offset

    @property
    def freq_range(self) -> tuple[float, float]:
        reach = self.block.get_frequency_range(0)
        return (
            min((one.minimum() for one in reach), default=0),
            max((one.maximum() for one in reach), default=math.inf),
        )

    @property
    def gain_range(self) -> tuple[float, float]:
        gains = self.block.get_gain_range(0)
        return gains.minimum(), gains.maximum()

    def rate_near(self, wanted: float) -> float:
        """The lowest rate that is enough, or else the highest."""
        wanted = min(wanted, self.sustained_rate)
        rates = _nearest_of_each(self.block.get_sample_rate_range(0), wanted)
        rates = [rate for rate in rates if rate <= self.sustained_rate] or [min(rates)]
        return min((rate for rate in rates if rate >= wanted), default=max(rates))

    def set_rate(self, rate: float) -> float:
        rate = _nearest(self.block.get_sample_rate_range(0), rate)
        self.block.set_sample_rate(0, rate)
        # Some drivers leave the filter where it was, and a HackRF's is a quarter too narrow.
        if filters := self.block.get_bandwidth_range(0):
            self.block.set_bandwidth(0, _nearest(filters, rate + 2 * abs(self._lo_offset)))
            self.bandwidth = self.block.get_bandwidth(0)
        actual = self.block.get_sample_rate(0)
        # A scan may set the rate again, and gr-soapy takes only one that is listed, to the hertz.
        return rate if math.isclose(actual, rate, rel_tol=1e-5) else actual

    def tune(self, freq: float) -> float:
        self.block.set_frequency(0, freq)
        return self.block.get_frequency(0)

    def set_gain(self, gain: float) -> None:
        # Automatic gain would override it, and move the noise floor with every burst.
        self.block.set_gain_mode(0, False)
        self.block.set_gain(0, gain)

    def set_antenna(self, antenna: str) -> None:
        self.block.set_antenna(0, antenna)
