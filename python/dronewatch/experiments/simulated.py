"""A data set like the paper's, from the simulator: spectrograms of 24 links, one to a frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from dronewatch.core.files import drafted
from dronewatch.core.parallel import in_parallel
from dronewatch.core.progress import shown
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.simulator import Air, Burst, Transmitter, load_links

# A mode of each family that uses 2.4 GHz, and a second one of the five largest families.
LINKS = """
    analog_video_pal bayang droneid elrs_2g4_150hz elrs_2g4_500hz elrs_flrc_500hz elrs_fsk_1000hz
    flysky_afhds flysky_afhds2a frsky_d8 frsky_d16_eu futaba_sfhss generic_chirp_hopper
    generic_ladder_hopper generic_ofdm_narrow generic_triplet_hopper graupner_hott lightbridge_video
    ocusync_video_10mhz ocusync4_video_20mhz ocusync_control ocusync_control_mini3 spektrum_dsmx
    syma_x
""".split()  # noqa: SIM905
FRAMES = 300  # of each link
RATE, TUNINGS, SNR_DB = 20e6, (2.415e9, 2.465e9), (10, 30)
GEOMETRY = Geometry(fft=256, average=16, rows=256, rate=RATE)
IN_VIEW = 0.8  # of a burst's width


def simulate_dataset(folder: Path) -> None:
    """The same every time. Frames that the folder has already stay."""

    def job(link: str) -> Iterator[None]:
        (folder / link).mkdir(parents=True, exist_ok=True)
        for number in range(FRAMES):
            if not (path := folder / link / f"{number}.npy").exists():
                rng = np.random.default_rng([LINKS.index(link), number])
                with drafted(path) as draft:
                    np.save(draft, _picture(link, rng))
        yield None

    for done, _ in zip(in_parallel(list(map(job, LINKS))), shown(LINKS, "Simulating"), strict=True):
        list(done)


def shows(burst: Burst, first: int, count: int) -> bool:
    """Whether the frame of these samples has most of a burst, or a quarter of a frame of it."""
    overlap = min(burst.sample_stop, first + count) - max(burst.sample_start, first)
    return burst.share >= IN_VIEW and overlap >= min(burst.sample_count, count / 4)


def _picture(link: str, rng: Generator) -> np.ndarray:
    """With a tuning, a receiver and a channel of its own. It is min-max scaled to 8 bits."""
    while True:
        if load_links()[link].fits(freq := rng.uniform(*TUNINGS), RATE):
            sender, seed = Transmitter(link, rng.uniform(*SNR_DB)), int(rng.integers(1 << 32))
            samples, bursts = Air([sender], rate=RATE, freq=freq, seed=seed).read(GEOMETRY.samples)
            if any(shows(one, 0, GEOMETRY.samples) for one in bursts):
                (frame,) = Framer(GEOMETRY, Run(None, 0, 0.0, RATE, freq)).feed(samples)
                scaled = (frame.levels - frame.levels.min()) / np.ptp(frame.levels)
                return np.round(255 * scaled).astype(np.uint8)
