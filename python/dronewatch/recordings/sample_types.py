"""The names of sample types, and the NumPy type of one component (I or Q) of each."""

import numpy as np

from dronewatch.errors import DronewatchError

SIGMF_TYPES: dict[str, np.dtype] = {
    f"c{kind}{bits}{ending}": np.dtype(f"{order}{kind}{bits // 8}")
    for kind, widths in {"f": (32, 64), "i": (8, 16, 32), "u": (8, 16, 32)}.items()
    for bits in widths
    # One byte has no order, but some writers state one all the same.
    for ending, order in [("_le", "<"), ("_be", ">"), *([("", "|")] if bits == 8 else [])]
}

# Each name serves both as a file suffix and for --format. URH's count the bits of I and Q together.
SHORT_TYPES: dict[str, np.dtype] = {
    name: SIGMF_TYPES[sigmf_name]
    for sigmf_name, names in {
        "cf64_le": "cf64 fc64",
        "cf32_le": "cf32 fc32 cfile complex",
        "ci32_le": "cs32 sc32",
        "ci16_le": "cs16 sc16 c16 ci16 complex32s",
        "cu16_le": "cu16 complex32u",
        "ci8": "cs8 sc8 c8 ci8 complex16s",
        "cu8": "cu8 uc8 complex16u",
    }.items()
    for name in names.split()
}

FORMATS = SHORT_TYPES | SIGMF_TYPES
USUAL_FORMATS = "cf32, cs16, cs8 or cu8"


def format_name(component: np.dtype) -> str:
    """As --format takes it."""
    return next(name for name, one in FORMATS.items() if one == component)


def real_valued(evidence: str, remedy: str = "Record complex I/Q instead.") -> DronewatchError:
    """The refusal of samples that have no quadrature part."""
    return DronewatchError(
        f"its samples are real-valued ({evidence}), and without I and Q the frequencies above "
        f"the centre cannot be told from those below. {remedy}"
    )
