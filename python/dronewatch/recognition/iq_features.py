"""What an emitter's I/Q shows and a spectrogram has lost. Nothing here is trained.

The features are signed bytes, in two blocks:

- Its keying: at which lags the edges of its envelope and frequency follow each other, and whether
  its envelope is steady. That holds pulse timing, symbol length and chirp slope.
- Its repeats: at which lags the waveform itself comes again, as a cyclic prefix, a spreading code
  or a preamble does.

Noise hides both, so last comes how far each block can be trusted. With no I/Q, all are zero.
"""

import math
import threading

import numpy as np
import pyfftw
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, Numbers
from dronewatch.core.compiled import compiled
from dronewatch.frames.frame import Frame
from dronewatch.separation.base import Emitters
from dronewatch.separation.baseband import MAX_LAG, POINTS, Baseband, Signal, baseband

Features = NDArray[np.int8]
Curve = NDArray[np.float64]

# In the model's samples: ten to an octave, and two.
KEYING_LAGS = np.geomspace(15, MAX_LAG * 0.93, 69)
REPEAT_LAGS = np.geomspace(MAX_LAG / 2**7.5, MAX_LAG, 16)
BLOCKS = (len(KEYING_LAGS) - 1, len(REPEAT_LAGS))
FEATURES = sum(BLOCKS) + len(BLOCKS)
FULL = 127
# The length of each part in an embedding, in which unrelated views are about 11 apart.
KEYING, STEADINESS, REPEATS = 6.2, 2.5, 3.0

# Each pair is where a ramp leaves 0, and where it reaches 1.
STEADY, CLEAN = (0.26, 0.14), (0.15, 0.05)  # an envelope's roughness. Noise and OFDM have 0.35.
PROMINENT = (3.0, 4.5)  # a peak over the lags around it
KEYING_SNR_DB, REPEATS_SNR_DB = (8.0, 16.0), (3.0, 12.0)  # where finding none says something

DEVIATION = 0.25  # of the passband, at which the frequency is limited
BLUR = 0.072  # of a lag, either way
SIGMAS = 4.0  # of what random data would give
FADING = 0.6  # the power by which lags beyond a symbol count less
SLOPE = 0.7  # its share beside the bends, which a filter or a chirp rounds off
FAINT = 0.022  # keying that is weaker than this is not scaled up to full length
STRONG_REPEAT = 0.2  # the correlation of Wi-Fi's prefix

_SCALES = np.repeat([KEYING, STEADINESS, REPEATS, 1], [BLOCKS[0] - 1, 1, BLOCKS[1], len(BLOCKS)])
_threads = threading.local()


def with_features(emitters: Emitters, frame: Frame, fft: int) -> Emitters:
    """`fft` is the model's."""
    features = np.zeros((len(emitters.views), FEATURES), np.int8)
    if frame.samples is not None:
        for number, row in enumerate(features):
            boxes = emitters.boxes[emitters.owners == number]
            _measure(baseband(frame.samples, frame.levels, boxes, fft), row)
    return emitters._replace(features=features)


def joined(embeddings: Embeddings, features: Features | None) -> Embeddings:
    """The views' embeddings, and then these, if they were measured."""
    if features is None or features.shape[1] != FEATURES:
        features = np.zeros((len(embeddings), FEATURES), np.int8)
    return np.hstack([embeddings, features * (_SCALES / FULL)], dtype=np.float32)


def _measure(band: Baseband, features: Features) -> None:
    sliced, levelled, roughness = _demodulate(band.signal, band.spans, band.passband)
    if not math.isfinite(roughness):
        return
    lags = int(MAX_LAG / band.step) + 2
    keying: Curve = np.zeros(BLOCKS[0] - 1)
    if roughness < STEADY[0]:
        keying = _keying(_autocorrelation(sliced)[:lags], band.spans, band.step, band.passband)
    repeats = _repeats(_autocorrelation(levelled)[:lags], band.step, band.width)
    _write(keying, roughness, repeats, 10 * math.log10(band.snr), features)


@compiled()
def _write(keying: Curve, roughness: float, repeats: Curve, snr_db: float, out: Features) -> None:
    steady, found = _ramp(roughness, STEADY), math.sqrt((repeats * repeats).sum())
    trust = (
        max(_ramp(roughness, CLEAN), _ramp(snr_db, KEYING_SNR_DB)),
        max(found, _ramp(snr_db, REPEATS_SNR_DB)),
    )
    values = np.concatenate((steady * keying, np.array([steady]), repeats, np.array(trust)))
    for index, value in enumerate(values):
        out[index] = np.rint(FULL * value)


def _autocorrelation(signal: Signal) -> Signal:
    """`POINTS` times too large, and good until the next call. A plan serves only one thread."""
    if not hasattr(_threads, "plan"):
        arrays = (pyfftw.zeros_aligned(POINTS, np.complex64, n=64) for _ in range(2))
        _threads.plan = pyfftw.FFTW(*arrays, flags=("FFTW_ESTIMATE", "FFTW_DESTROY_INPUT"))
    plan = _threads.plan
    plan.input_array[:] = signal
    plan.execute()
    _square(plan.output_array, plan.input_array)
    plan.execute()
    return plan.output_array


@compiled(nogil=True, error_model="numpy")
def _demodulate(signal: Signal, spans: Numbers, passband: float) -> tuple[Signal, Signal, float]:
    """The signal sliced and levelled, and its envelope's roughness: NaN if there is none."""
    sliced, levelled = np.zeros_like(signal), np.zeros_like(signal)
    change, power, lag = 0.0, 0.0, math.ceil(1.2 / passband)
    for start, stop in spans:
        envelope = _level(signal[start:stop], levelled[start:stop])
        _slice(levelled[start:stop], envelope, 2 * np.pi * DEVIATION * passband, sliced[start:stop])
        # Weighted by both ends, so that a pulse's own edges hardly count.
        for before, after in zip(envelope, envelope[lag:]):  # noqa: B905
            change += (after - before) ** 2 * (after * before)
            power += (after * before) ** 2
    return sliced, levelled, change / power


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _level(signal: Signal, levelled: Signal) -> NDArray[np.float32]:
    """Scale it so that it is about 1 where it is on. Returns that envelope."""
    envelope, squares, cubes = np.empty(len(signal), np.float32), 0.0, 0.0
    for index in range(len(signal)):
        square = float(np.float64(signal[index].real) ** 2 + np.float64(signal[index].imag) ** 2)
        envelope[index] = math.sqrt(square)
        squares, cubes = squares + square, cubes + square * envelope[index]
    gain = np.float32(squares / cubes)
    for index in range(len(signal)):
        levelled[index], envelope[index] = signal[index] * gain, envelope[index] * gain
    return envelope


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _slice(signal: Signal, envelope: np.ndarray, deviation: float, sliced: Signal) -> None:
    """Softly. Whether it is on is the real part, and its frequency the imaginary one."""
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    on = np.minimum(np.maximum(envelope + envelope - half, zero), one)
    mean_on, carrier = np.float32(on.mean()), np.complex64(1e-9)
    for index in range(1, len(signal)):
        carrier += signal[index] * signal[index - 1].conjugate()
    back = np.complex64(carrier.conjugate() / abs(carrier) / deviation)
    for index in range(1, len(signal)):
        turn = (signal[index] * signal[index - 1].conjugate() * back).imag
        frequency = turn / (envelope[index] * envelope[index - 1] + np.float32(1e-9))
        tone = min(max(frequency, -one), one) * on[index] * on[index - 1]
        sliced[index] = complex(on[index] - mean_on, tone)


@compiled(nogil=True)
def _square(spectra: Signal, powers: Signal) -> None:
    for index in range(len(spectra)):
        powers[index] = spectra[index].real ** 2 + spectra[index].imag ** 2


@compiled(nogil=True, fastmath=True)
def _keying(echoes: Signal, spans: Numbers, step: float, passband: float) -> Curve:
    """The autocorrelation bends at each lag that lies between two edges. Of length 0 to 1."""
    points = (spans[:, 1] - spans[:, 0]).sum()
    curve = _blurred(echoes.real, KEYING_LAGS / step) / (echoes[0].real + 1e-3 * POINTS * points)
    symbol = KEYING_LAGS[np.argmax(curve < 0.5)]
    # What the data alone would give differs from packet to packet, so it is shrunk away.
    chance = SIGMAS**2 * 2 * symbol / (points * step)
    swing = _smoothed((curve - _smoothed(curve, 10.0)) ** 2, 2.5)[1:]
    slopes = np.diff(curve) * swing / (swing + chance)
    slopes /= (1 + (KEYING_LAGS[1:] / symbol) ** 2) ** (FADING / 2)
    bends = np.diff(slopes) + SLOPE * slopes[1:]
    bends /= 1 + (step / passband / KEYING_LAGS[2:]) ** 4  # shorter lags show only the filter
    return bends / math.sqrt((bends * bends).sum() + FAINT**2)


@compiled(fastmath=True)
def _blurred(echoes: NDArray[np.float32], lags: Curve) -> Curve:
    """Read at these lags, which are not whole numbers. A cubic B-spline adds no ripple."""
    curve = np.empty(len(lags))
    for index, lag in enumerate(lags):
        reach, total, weights = max(BLUR * lag, 2), 0.0, 0.0
        for near in range(math.ceil(lag - reach), min(int(lag + reach) + 1, len(echoes))):
            inside = 1 - abs(near - lag) / reach
            weight = inside**3 - 4 * max(inside - 0.5, 0) ** 3
            total, weights = total + weight * echoes[abs(near)], weights + weight
        curve[index] = total / weights
    return curve


@compiled(fastmath=True)
def _smoothed(curve: Curve, sigma: float) -> Curve:
    offsets = np.arange(-int(3 * sigma), int(3 * sigma) + 1)
    bell, smooth = np.exp(-0.5 * (offsets / sigma) ** 2), np.zeros(len(curve))
    for index in range(len(curve)):
        for place, offset in enumerate(range(offsets[0], offsets[-1] + 1)):
            smooth[index] += bell[place] * curve[min(max(index + offset, 0), len(curve) - 1)]
    return smooth / bell.sum()


@compiled(nogil=True, fastmath=True)
def _repeats(echoes: Signal, step: float, width: float) -> Curve:
    """The sharp peaks of the autocorrelation, each shared between two lags. Of length 0 to 1."""
    powers = (echoes.real**2 + echoes.imag**2) / echoes[0].real ** 2
    totals, repeats = np.cumsum(powers.astype(np.float64)), np.zeros(len(REPEAT_LAGS))
    peak: int = max(int(1.5 / width), 1)  # half of a peak's width
    last: int = len(powers) - 1
    for lag in range(4 * peak, len(powers)):
        far, near = max(lag - 16 * peak, peak), lag - peak - 1
        beyond, end = min(lag + peak, last), min(lag + 16 * peak, last)
        around = (totals[near] - totals[far] + totals[end] - totals[beyond]) / (
            near - far + end - beyond
        )
        if powers[lag] > PROMINENT[0] ** 2 * around > 0:
            height = _ramp(math.sqrt(powers[lag] / around), PROMINENT)
            height *= math.sqrt(min(math.sqrt(powers[lag]) / STRONG_REPEAT, 1))
            apart = np.abs(2 * np.log2(REPEAT_LAGS / (lag * step)))
            repeats = np.maximum(repeats, height * (1 - apart))
    return repeats / max(math.sqrt((repeats * repeats).sum()), 1)


@compiled()
def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)
