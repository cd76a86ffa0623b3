"""Open a radio from the text that `dronewatch watch` was given."""

from typing import Any

from gnuradio.dronewatch._sources import SOURCE_BUFFER

from dronewatch.errors import DronewatchError


def is_radio(source: str) -> bool:
    return source.startswith(("uhd:", "soapy:"))


def open_radio(
    source: str, rate: float, freq: float | None, gain: float, antenna: str | None
) -> Any:
    if not freq:
        raise DronewatchError(f"Say where to tune {source}, as in --freq 2.44e9.")
    driver, _, arguments = source.partition(":")
    try:
        radio = (_usrp if driver == "uhd" else _soapy)(arguments, rate, freq, gain, antenna)
    except (ImportError, LookupError, RuntimeError, ValueError) as error:
        finder = "uhd_find_devices" if driver == "uhd" else "SoapySDRUtil --find"
        raise DronewatchError(
            f"Cannot open {source}: {' '.join(str(error).split())}. Check the cable, the arguments"
            f" and the settings; `{finder}` lists the radios."
        ) from error
    radio.set_min_output_buffer(0, SOURCE_BUFFER)
    return radio


def _usrp(arguments: str, rate: float, freq: float, gain: float, antenna: str | None) -> Any:
    from gnuradio import uhd

    radio = uhd.usrp_source(arguments, uhd.stream_args(cpu_format="fc32", channels=[0]))
    radio.set_samp_rate(rate)
    radio.set_center_freq(freq)
    radio.set_gain(gain)
    if antenna:
        radio.set_antenna(antenna)
    return radio


def _soapy(arguments: str, rate: float, freq: float, gain: float, antenna: str | None) -> Any:
    from gnuradio import soapy

    radio = soapy.source(arguments, "fc32", 1, "", "", [""], [""])
    radio.set_sample_rate(0, rate)
    radio.set_frequency(0, freq)
    radio.set_gain(0, gain)
    if antenna:
        radio.set_antenna(0, antenna)
    return radio
