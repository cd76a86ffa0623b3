"""How samples are cut into frames."""

import math

from pydantic import BaseModel, ConfigDict, Field

from dronewatch.errors import DronewatchError

MIN_SIDE, MAX_SIDE = 32, 4096
MAX_AVERAGE = 4096
# Radios coerce a requested rate slightly; this much does not change how a link looks.
RATE_TOLERANCE = 0.005


class Geometry(BaseModel):
    """A frame is `rows` rows, each the mean of `average` FFTs of `fft` samples.

    `rate` is None for a model made from ready spectrograms.
    """

    model_config = ConfigDict(frozen=True)

    fft: int = Field(default=256, ge=MIN_SIDE, le=MAX_SIDE)
    average: int = Field(default=8, ge=1, le=MAX_AVERAGE)
    rows: int = Field(default=512, ge=MIN_SIDE, le=MAX_SIDE)
    rate: float | None = Field(default=None, gt=0, allow_inf_nan=False)

    @property
    def samples(self) -> int:
        return self.fft * self.average * self.rows

    def suits(self, rate: float) -> bool:
        return math.isclose(rate, self.rate or 0, rel_tol=RATE_TOLERANCE)

    def check_rate(self, rate: float, source: str) -> None:
        if self.rate is None:
            raise DronewatchError(
                f"{source} is I/Q, but the model was made from .npy spectrograms and has no sample"
                " rate. Give it .npy files, or train a model on recordings."
            )
        if not self.suits(rate):
            raise DronewatchError(
                f"{source} has a sample rate of {rate / 1e6:g} MS/s, but the model is for"
                f" {self.rate / 1e6:g} MS/s. Receive at that rate, or make a model from recordings"
                " at this one: dronewatch train DATASET --out MODEL"
            )
