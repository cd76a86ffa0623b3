import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from dronewatch.core.records import Origin
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.images import guess_average, levels_from_image
from dronewatch.frames.spectrogram import Spectrogram

# Neither a frame nor a batch is a whole number of the other.
GEOMETRY = Geometry(fft=96, average=5, rows=100)


def noise(frames=1):
    values = np.random.default_rng(0).standard_normal(2 * frames * GEOMETRY.samples, np.float32)
    return values.view(np.complex64)


def levels(samples):
    return np.array(list(Spectrogram(GEOMETRY).feed(samples)))


def test_it_is_scipys_spectrogram_less_the_noise_floor():
    options = {"window": "hann", "noverlap": 0, "detrend": False, "return_onesided": False}
    spectra = signal.spectrogram(noise(), nperseg=96, **options)[2]
    power = spectra.T.reshape(100, 5, 96).mean(axis=1)
    expected = 10 * np.log10(np.fft.fftshift(power, axes=1) / power.mean())
    difference = levels(noise())[0] - expected
    assert np.ptp(np.delete(difference, [47, 48, 49], axis=1)) < 0.01
    assert np.ptp(difference) < 1  # the middle columns have lost their mean
    assert abs(difference.mean()) < 0.5


@given(st.lists(st.integers(0, 3 * GEOMETRY.samples), max_size=12))
def test_how_the_stream_is_cut_changes_no_bit(cuts):
    spectrogram = Spectrogram(GEOMETRY)
    found = [frame for part in np.split(noise(3), sorted(cuts)) for frame in spectrogram.feed(part)]
    assert np.array_equal(found, levels(noise(3)))


@pytest.mark.parametrize("gain", [1e-6, 32768])
def test_gain_does_not_matter(gain):
    assert np.allclose(levels(noise() * np.float32(gain)), levels(noise()), atol=0.05)


@given(st.complex_numbers(max_magnitude=100))
def test_a_dc_offset_does_not_matter(offset):
    assert np.allclose(levels(noise() + np.complex64(offset)), levels(noise()), atol=0.05)


@given(st.integers(0, GEOMETRY.samples), st.floats(-200, 200))
def test_each_frame_keeps_its_own_samples_on_any_scale(cut, gain_db):
    samples, spectrogram = noise(2) * np.float32(10 ** (gain_db / 20)), Spectrogram(GEOMETRY)
    kept = [
        spectrogram.samples for part in np.split(samples, [cut]) for _ in spectrogram.feed(part)
    ]
    values = (np.concatenate(kept).view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    assert np.allclose(values, samples.view(np.float32), rtol=2**-8, atol=0)


def test_power_vectors_have_no_samples():
    spectrogram = Spectrogram(GEOMETRY)
    assert [spectrogram.samples for _ in spectrogram.feed(np.ones((500, 96), "f4"))] == [None]


@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_a_bad_sample_spoils_only_its_row(fault):
    samples = noise(2)
    samples[1000] = fault
    found, clean = levels(samples), levels(noise(2))
    assert not found[0, 2].any()
    assert np.allclose(found[0, 3:], clean[0, 3:], atol=0.2)
    assert np.array_equal(found[1], clean[1])


def test_zeros_make_a_frame():
    assert np.array_equal(levels(0 * noise()), np.zeros((1, 100, 96)))


def test_a_tone_lies_between_its_columns_edges():
    tone = np.exp(2j * np.pi * 0.25 * np.arange(GEOMETRY.samples))
    column = levels(noise() + tone)[0].mean(axis=0).argmax()
    origin = Origin("tone", 32, 96, rate_hz=96.0, freq_hz=1000.0)
    assert [origin.column_edge_hz(column + side) for side in (0, 1)] == [1023.5, 1024.5]


@given(st.floats(0.01, 100), st.floats(-200, 200))
def test_an_images_scale_and_offset_do_not_matter(scale, offset):
    image = levels(noise())[0].astype(float)
    image[20:40, 30:50] += 20
    found = levels_from_image(image * scale + offset, 5)
    assert np.allclose(found, levels_from_image(image, 5), atol=0.02)
    assert found[20:40, 30:50].mean() == pytest.approx(20, abs=3)


@pytest.mark.parametrize(("average", "guess"), [(1, 1), (2, 2), (16, 2)])
def test_an_images_noise_tells_whether_it_was_averaged(average, guess):
    image = np.log(np.random.default_rng(0).gamma(average, size=(256, 256)))
    image[50:150, 30:130] += 3
    assert guess_average([7 * image + 100]) == guess
