"""The families that a starter model names, and the bands in which each one exists.

The limits are generous, because a link that is sold for one band is often tuned beyond it.
"""

from collections.abc import Sequence

from dronewatch.core.bands import Band
from dronewatch.recognition.manifest import LinkClass

# What a starter's provenance calls its data.
SIMULATED_AIR = "simulated air"

UHF = Band(300e6, 530e6)
AROUND_900 = Band(700e6, 1050e6)
AROUND_2400 = Band(2300e6, 2550e6)
AROUND_5800 = Band(5100e6, 6000e6)
DJI = AROUND_2400, AROUND_5800
RETUNED_2400 = Band(2100e6, 2700e6)  # as far as ExpressLRS's radio chips are pushed

STARTER_BANDS: dict[str, tuple[Band, ...]] = {
    "analog_video": (
        Band(900e6, 1700e6),
        Band(2200e6, 2550e6),
        Band(3000e6, 3500e6),
        Band(4900e6, 6200e6),
    ),
    "bayang": (AROUND_2400,),
    "crossfire": (AROUND_900,),
    "droneid": DJI,
    "elrs_2g4": (RETUNED_2400,),
    "elrs_900": (UHF, AROUND_900),
    "elrs_flrc": (RETUNED_2400,),
    "elrs_fsk": (AROUND_900, RETUNED_2400),
    "flysky": (AROUND_2400,),
    "frsky": (AROUND_2400,),
    "futaba_sfhss": (AROUND_2400,),
    "graupner_hott": (AROUND_2400,),
    "lightbridge": DJI,
    "ocusync_control": DJI,
    "ocusync_video": DJI,
    "sik": (UHF, AROUND_900),
    "spektrum_dsm": (AROUND_2400,),
    "syma": (AROUND_2400,),
}


def is_starter(provenance: Sequence[str]) -> bool:
    return "".join(provenance).startswith(f"Trained on {SIMULATED_AIR},")


def limited(link: LinkClass) -> LinkClass:
    """A starter's class with its bands. One that a site has added to has ids, and stays free."""
    return (
        link if link.ids else link.model_copy(update={"bands": STARTER_BANDS.get(link.label, ())})
    )
