"""How far a path and a receiver depart from the ideal. Each `Air` draws from these ranges."""

from dataclasses import dataclass

from numpy.random import Generator

Range = tuple[float, float]


@dataclass(frozen=True)
class Impairments:
    """The defaults are a good radio, set up well, with a clear view of the sky."""

    echo_db: Range = (-20, -9)  # of each, against the direct ray
    echo_delay_s: Range = (20e-9, 400e-9)
    noise_dbfs: Range = (-53, -47)  # a higher gain leaves less room, so signals clip
    roll_off_db: Range = (0, 12)  # at the edges
    dc_db: Range = (-25, 0)  # of a tone's power over that of all the noise
    spur_db: Range = (-30, -8)  # the same
    most_spurs: int = 4
    image_db: Range = (-55, -35)
    # The rest each occur with this chance.
    chance: float = 0
    droop_db: Range = (3, 16)  # at the edges, from a CIC decimator that nothing compensates
    passband: Range = (0.5, 0.95)  # of the view, behind a steep analogue filter
    stopband_db: Range = (15, 45)  # how far the noise falls outside it
    bits: int = 8

    def sometimes(self, rng: Generator) -> bool:
        return self.chance > 0 and rng.random() < self.chance


USUAL = Impairments()
# Cheap radios, careless settings and a path between buildings.
HARSH = Impairments(
    echo_db=(-12, 8),
    echo_delay_s=(20e-9, 1.5e-6),
    noise_dbfs=(-53, -22),
    dc_db=(-25, 20),
    spur_db=(-30, 5),
    most_spurs=10,
    image_db=(-55, -18),
    chance=0.4,
)
