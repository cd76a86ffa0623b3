"""Types that the whole simulator shares."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Samples = NDArray[np.complex64]


class Section(BaseModel):
    """A part of a link file. It is frozen so that it can be the key of a cache."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def fade(position: NDArray[np.floating]) -> NDArray[np.float32]:
    """A raised cosine: 1 up to position 0, and 0 from position 1."""
    return 0.5 + 0.5 * np.cos(np.pi * np.clip(position, 0, 1), dtype=np.float32)


def amplitude(level_db: float) -> float:
    return 10 ** (level_db / 20)
