"""A USRP, through UHD."""

import logging
import math
import re

log = logging.getLogger(__name__)

# UHD keeps 16 USB transfers waiting, which at 20 MS/s rides out only 1.6 ms.
USB_TRANSFERS, USB_TRANSFER_BYTES = 256, 8176
FASTEST_FREE_CLOCK = 61.44e6
E31X_RATE = 4.4e6  # through its only network port


def with_usb_transfers(arguments: dict[str, str]) -> dict[str, str]:
    may_be_usb = arguments.get("type", "b200") == "b200" and not any(
        "addr" in key or key == "resource" for key in arguments
    )
    return {"num_recv_frames": str(USB_TRANSFERS)} | arguments if may_be_usb else arguments


def free_clock_for(rate: float) -> float:
    """The fastest that decimates to this rate by halves. It leaves most room for an LO offset."""
    halvings = math.floor(math.log2(FASTEST_FREE_CLOCK / rate))
    return rate * 2**halvings if halvings >= 0 else FASTEST_FREE_CLOCK


def flat_rate(clock: float, least: float) -> float:
    """An odd decimation leaves out the half-band filters, and the band's edges droop by 15 dB."""
    return clock / max(2 * math.floor(clock / least / 2 + 1e-6), 1)


class Usrp:
    input_type = "sc16"  # what it sends anyway, and half the memory to move
    command_port = "command"
    finder = "uhd_find_devices"

    def __init__(self, arguments: dict[str, str], lo_offset: float) -> None:
        from gnuradio import uhd

        arguments = with_usb_transfers(arguments)
        address = ",".join(f"{key}={value}" if value else key for key, value in arguments.items())
        self.block = uhd.usrp_source(address, uhd.stream_args(cpu_format="sc16", channels=[0]))
        self._request = lambda freq: uhd.tune_request(freq, lo_offset)
        board = self.block.get_usrp_info()["mboard_id"].lower()
        # A B2xx or E3xx takes any clock. Left alone, an E3xx stays at 16 MHz whatever the rate.
        self._free_clock = bool(re.match("b2|e3", board)) and "master_clock_rate" not in arguments
        self.sustained_rate = E31X_RATE if board.startswith("e31") else math.inf
        transfers = int(arguments.get("num_recv_frames", 0)) if board.startswith("b2") else 0
        self.in_transit = transfers * int(arguments.get("recv_frame_size", USB_TRANSFER_BYTES)) // 4

    @property
    def clock(self) -> float:
        return self.block.get_clock_rate()

    @property
    def bandwidth(self) -> float:
        return self.block.get_bandwidth()

    @property
    def freq_range(self) -> tuple[float, float]:
        reach = self.block.get_freq_range()
        return reach.start(), reach.stop()

    @property
    def gain_range(self) -> tuple[float, float]:
        gains = self.block.get_gain_range()
        return gains.start(), gains.stop()

    def rate_near(self, wanted: float) -> float:
        wanted = min(wanted, self.sustained_rate)
        return (
            min(wanted, FASTEST_FREE_CLOCK) if self._free_clock else flat_rate(self.clock, wanted)
        )

    def set_rate(self, rate: float) -> float:
        if self._free_clock:
            self.block.set_clock_rate(free_clock_for(rate))
        self.block.set_samp_rate(rate)
        rate = self.block.get_samp_rate()
        if not math.isclose(flat := flat_rate(self.clock, rate), rate, rel_tol=1e-4):
            log.warning("The band's edges are weak at this rate. --rate %ge6 is flat.", flat / 1e6)
        return rate

    def tune(self, freq: float) -> float:
        self.block.set_center_freq(self._request(freq))
        return self.block.get_center_freq()

    def set_gain(self, gain: float) -> None:
        self.block.set_gain(gain)

    def set_antenna(self, antenna: str) -> None:
        self.block.set_antenna(antenna)
