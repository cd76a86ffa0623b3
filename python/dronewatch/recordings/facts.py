"""What a name, a header or a side file says of some samples."""

from typing import NamedTuple


class Facts(NamedTuple):
    rate: float | None = None
    freq: float | None = None
    time: float | None = None  # POSIX UTC
    format: str | None = None

    def over(self, weaker: "Facts") -> "Facts":
        """These, with their gaps filled from another source."""
        pairs = zip(self, weaker, strict=True)
        return Facts._make(other if own is None else own for own, other in pairs)
