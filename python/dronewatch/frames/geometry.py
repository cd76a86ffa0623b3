"""How samples are cut into frames."""

import math

from pydantic import BaseModel, ConfigDict, Field

from dronewatch.errors import DronewatchError

MIN_SIDE, MAX_SIDE = 32, 4096
MAX_AVERAGE = 4096
MIN_COLUMNS, MAX_COLUMNS = 24, 16384  # of a frame from a radio of another rate than the model's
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

    def at(self, rate: float, source: str = "The input") -> "Geometry":
        """For another rate: more or fewer columns, each as wide and each row as long as ever."""
        if self.rate is None:
            raise DronewatchError(
                f"{source} is I/Q, but the model was made from .npy spectrograms and has no sample"
                " rate. Give it .npy files, or train a model on recordings."
            )
        if self.suits(rate):
            return self
        rates = f"{source} has a sample rate of {rate / 1e6:g} MS/s, and the model is for"
        columns = self.fft * rate / self.rate
        if not columns >= MIN_COLUMNS:
            raise DronewatchError(
                f"{rates} {self.rate * MIN_COLUMNS / self.fft / 1e6:g} MS/s or more. Make one for"
                f" this rate with `dronewatch starter --rate {rate / 1e6:g}e6 --out MODEL`, or with"
                " `dronewatch train` on your own recordings."
            )
        if columns > MAX_COLUMNS:
            raise DronewatchError(
                f"{rates} at most {self.rate * MAX_COLUMNS / self.fft / 1e6:g} MS/s. Receive at a"
                " lower rate, or train a model at this one."
            )
        return self.model_copy(update={"fft": _quick_size(columns), "rate": rate})


def _quick_size(size: float) -> int:
    """An FFT with a large prime factor is several times slower."""
    near = range(math.ceil(size * (1 - RATE_TOLERANCE)), math.ceil(size * (1 + RATE_TOLERANCE)))
    quick = [one for one in near if math.gcd(one, (2 * 3 * 5 * 7 * 11 * 13) ** 14) == one]
    return min(quick or [round(size)], key=lambda one: abs(one - size))
