"""The starter model on real air: python benchmarks/air.py FOLDER

Each recording is resampled to the starter's rate. SNR is in a burst's own band.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from contenders import share
from real import samples_of, shifted
from scipy import fft, signal

from dronewatch import Detector, FrameRecord
from dronewatch.recordings import Hints, open_recording

RATE, FREQ = 20e6, 2.44e9
FRAME = Detector().model.geometry.samples
DRONEID_HZ, WIFI_HZ, PACKET_HZ = 9e6, 17.8e6, 2e6
rng = np.random.default_rng(0)


def noise(count: int) -> np.ndarray:
    return rng.standard_normal(2 * count).view(complex) / np.sqrt(2)


def resampled(samples: np.ndarray, rate: float) -> np.ndarray:
    return signal.resample(samples, round(len(samples) * RATE / rate))


def as_recorded(path: Path, freq: float | None = None) -> list[FrameRecord]:
    """Beside its own band there is noise at its own floor. One shorter than a frame is repeated."""
    recording, samples = open_recording(str(path)), samples_of(path)
    floor = np.quantile(signal.welch(samples, recording.rate, return_onesided=False)[1], 0.1)
    wide = np.resize(wide := resampled(samples, recording.rate), max(len(wide), FRAME))
    outside = np.abs(fft.fftfreq(len(wide), 1 / RATE)) > recording.rate / 2
    wide += fft.ifft(noise(len(wide)) * outside, norm="ortho") * np.sqrt(floor * RATE)
    return Detector(None, RATE, freq or recording.captures[0].freq).feed(wide)


def in_noise(burst: np.ndarray, width: float, offset: float, snr_db: float) -> FrameRecord:
    """At a random time in one frame. What the offset moves out of the view is lost."""
    spectrum = fft.fft(burst / burst.std()) * np.sqrt(10 ** (snr_db / 10) * width / RATE)
    spectrum[np.abs(fft.fftfreq(len(burst), 1 / RATE) + offset) > RATE / 2] = 0
    samples, start = noise(FRAME), rng.integers(FRAME - len(burst))
    samples[start : start + len(burst)] += shifted(fft.ifft(spectrum), offset / RATE)
    return Detector(None, RATE, FREQ).feed(samples)[0]


def labels(record: FrameRecord) -> set[str | None]:
    return {one.label for one in record.detections}


def droneid_bursts(data: Path) -> Iterator[np.ndarray]:
    path = data / "droneid" / "mavic_air_2.sigmf-meta"
    recording, samples = open_recording(str(path)), samples_of(path)
    for note in recording.annotations[:3]:
        burst = samples[note.sample_start : note.sample_start + note.sample_count]
        spectrum = np.abs(fft.fftshift(fft.fft(burst, 500 * 128))).reshape(500, -1).mean(axis=1)
        centre = np.convolve(spectrum, np.ones(90), "same").argmax() / 500 - 0.5
        yield resampled(shifted(burst, -centre), recording.rate)


def without_drones(title: str, records: Iterable[FrameRecord]) -> None:
    listed = list(records)
    named, heard = (
        share(bool(labels(one) - ignored) for one in listed) for ignored in ({None}, set())
    )
    each = fmean(len(one.detections) for one in listed)
    print(f"{title}: a drone's name {named}; any detection {heard}; {each:.2f} a frame")


def main(data: Path) -> None:
    def folder(name: str) -> list[Path]:
        return sorted((data / "air" / name).glob("*.sigmf-meta"))

    def frames_of(name: str, freq: float | None = None) -> list[FrameRecord]:
        return [one for path in folder(name) for one in as_recorded(path, freq)]

    def scattered(bursts: list[np.ndarray], width: float, reach: float) -> Iterator[FrameRecord]:
        for number in range(200):
            offset, snr_db = rng.uniform(-reach, reach), rng.uniform(0, 25)
            yield in_noise(bursts[number % len(bursts)], width, offset, snr_db)

    without_drones("LTE", frames_of("lte"))
    without_drones("LTE, as if at 2.44 GHz", frames_of("lte", FREQ))
    without_drones("Meters", frames_of("meters", 915e6))
    wifi = [samples_of(one, Hints(RATE, format="cs16")) for one in sorted(data.glob("wifi/*.dat"))]
    without_drones("Wi-Fi", scattered(wifi, WIFI_HZ, 15e6))
    packets = [
        resampled(samples_of(one), open_recording(str(one)).rate) for one in folder("packets")
    ]
    without_drones("BLE and ZigBee", scattered(packets, PACKET_HZ, 5e6))

    bursts = list(droneid_bursts(data))
    for snr_db, is_cut in (20, False), (10, False), (3, False), (0, False), (-3, False), (10, True):
        found = (
            in_noise(
                burst, DRONEID_HZ, side * (RATE / 2 if is_cut else rng.uniform(0, 5e6)), snr_db
            )
            for burst, side in product(bursts, [-1, 1] * 10)
        )
        named = share(labels(one) - {None} == {"droneid"} for one in found)
        print(f"DroneID at {snr_db} dB{', half out of band' * is_cut}: named {named}")
    video = [labels(one) for _ in range(20) for one in frames_of("fpv_video")]
    print("NTSC video: named", share("analog_video" in one for one in video), end="; ")
    print("and nothing else", share(one == {"analog_video"} for one in video))
    print("A toy car: only unknown", share(labels(one) == {None} for one in frames_of("toy_car")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
