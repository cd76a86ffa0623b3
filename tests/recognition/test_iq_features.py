from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.iq_features import BLOCKS, FULL, REPEAT_LAGS, with_features
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.separation.base import Emitters
from dronewatch.simulator import modulators
from dronewatch.site import Site

GEOMETRY = Geometry(rows=64, rate=20e6)
ROW, COLUMN_HZ = GEOMETRY.fft * GEOMETRY.average, GEOMETRY.rate / GEOMETRY.fft
START, STOP = 10, 40
KEYING, STEADY, REPEATS, TRUST = slice(BLOCKS[0] - 1), BLOCKS[0] - 1, slice(BLOCKS[0], -2), -2
MODULATIONS = {
    "fsk": modulators.Fsk(type="fsk", baud=250e3, deviation_hz=200e3, preamble_bits=0),
    "slower fsk": modulators.Fsk(type="fsk", baud=100e3, deviation_hz=275e3, preamble_bits=0),
    "ook": modulators.Ook(type="ook", chip_rate=120e3),
    "chirp": modulators.Lora(type="lora", bandwidth_hz=800e3, spreading_factor=5),
    "slower chirp": modulators.Lora(type="lora", bandwidth_hz=800e3, spreading_factor=6),
    "wifi": modulators.Ofdm(type="ofdm", carriers=52, spacing_hz=312.5e3, prefix=0.25),
    "lte": modulators.Ofdm(type="ofdm", carriers=600, spacing_hz=15e3, prefix=0.07),
}
NARROW = [name for name, one in MODULATIONS.items() if one.bandwidth < 1e6]


def received(name, snr_db=25.0, offset_hz=1.03e6, widen=1, seed=0):
    """One burst in noise. What lies outside the band is lost."""
    modulation, rng = MODULATIONS[name], np.random.default_rng(seed)
    rate, row = widen * GEOMETRY.rate, widen * ROW
    seconds = (STOP - START) * row / rate
    burst = modulation.modulate(round(seconds * modulation.rate), rng)
    burst = signal.resample(burst / burst.std(), (STOP - START) * row)
    spectrum = np.fft.fft(burst) * np.sqrt(10 ** (snr_db / 10) * modulation.bandwidth / rate)
    spectrum[np.abs(np.fft.fftfreq(len(burst), 1 / rate) + offset_hz) > rate / 2] = 0
    samples = rng.standard_normal(2 * GEOMETRY.rows * row).view(complex) / np.sqrt(2)
    turns = offset_hz / rate * np.arange(len(burst))
    samples[START * row : STOP * row] += np.fft.ifft(spectrum) * np.exp(2j * np.pi * turns)
    return samples


def box_of(name, offset_hz=1.03e6, widen=1, loose=0):
    columns, half = widen * GEOMETRY.fft, MODULATIONS[name].bandwidth / 2
    low, high = np.round((offset_hz + np.array([-half, half])) / COLUMN_HZ + columns / 2 + 0.5)
    return [START - loose, STOP + loose, max(low - loose, 0), min(high + loose, columns)]


def measured(samples, *boxes):
    rate = GEOMETRY.rate * len(samples) / GEOMETRY.samples
    (frame,) = Framer(GEOMETRY, Run(None, 0, 0.0, rate, None)).feed(samples)
    owners = np.zeros(len(boxes), np.int64)
    emitters = Emitters(np.zeros((1, 1, 1), "u1"), *np.zeros((2, 1)), np.array(boxes, "i4"), owners)
    return with_features(emitters, frame, GEOMETRY.fft).features[0] / FULL


def usual(name):
    return measured(received(name), box_of(name))


def apart(some, other):
    return np.linalg.norm(some[KEYING] - other[KEYING])


@given(st.sampled_from([*MODULATIONS]), st.floats(-120, 120), st.complex_numbers(max_magnitude=3))
def test_neither_gain_nor_a_dc_offset_matters(name, gain_db, offset):
    found = measured((received(name) + offset) * 10 ** (gain_db / 20), box_of(name))
    assert found == pytest.approx(usual(name), abs=0.05)


@given(st.sampled_from(NARROW), st.floats(-9e6, -1e4), st.floats(18, 45), st.integers(0, 2))
def test_tuning_strength_and_loose_boxes_hardly_matter(name, offset_hz, snr_db, loose):
    found = measured(received(name, snr_db, offset_hz), box_of(name, offset_hz, loose=loose))
    assert apart(found, usual(name)) < 0.25
    assert found[STEADY] == found[TRUST] == 1


@pytest.mark.parametrize("name", NARROW)
def test_other_data_is_nearer_than_any_other_keying(name):
    again = measured(received(name, seed=1), box_of(name))
    others = [apart(again, usual(other)) for other in NARROW if other != name]
    assert 1.5 * apart(again, usual(name)) < min(others)


@pytest.mark.parametrize("name", [*NARROW, "wifi"])
def test_a_wider_radio_gives_the_same(name):
    found = measured(received(name, 25, 12e6, widen=3), box_of(name, 12e6, widen=3))
    assert apart(found, usual(name)) < 0.25
    assert found[REPEATS] == pytest.approx(usual(name)[REPEATS], abs=0.25)


def test_a_box_for_each_pulse_gives_what_one_for_the_train_does():
    samples, (_, _, low, high) = received("fsk"), box_of("fsk")
    samples.reshape(-1, ROW)[START + 2 : STOP : 3] = samples[:ROW]
    pulses = [[row, row + 2, low, high] for row in range(START, STOP, 3)]
    assert measured(samples, *pulses) == pytest.approx(measured(samples, box_of("fsk")), abs=0.03)


def test_a_stray_box_across_a_stronger_neighbour_does_not_bring_it_in():
    samples, click = received("fsk") + received("chirp", 30, -3e6), [START, START + 1, 70, 150]
    samples.reshape(-1, ROW)[START] = samples[:ROW]
    assert apart(measured(samples, box_of("fsk"), click), usual("fsk")) < 0.3


@pytest.mark.parametrize("snr_db", [3, 10, 30])
def test_half_a_wifi_packet_shows_its_prefix_and_half_a_carrier_of_lte_does_not(snr_db):
    wifi = measured(received("wifi", snr_db, 9e6), box_of("wifi", 9e6))
    lte = measured(received("lte", snr_db, 9e6), box_of("lte", 9e6))
    (at,) = np.flatnonzero(np.isclose(REPEAT_LAGS, 64))
    assert wifi[REPEATS][at] > 0.5
    assert lte[REPEATS][at] == wifi[STEADY] == lte[STEADY] == 0


@pytest.mark.parametrize("name", ["fsk", "lte"])
def test_what_is_lost_in_noise_is_not_trusted(name):
    assert measured(received(name, -6), box_of(name)) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("fault", [0, np.nan, np.inf, 1e38])
def test_bad_samples_give_no_features(fault):
    samples = received("fsk")
    samples[START * ROW : STOP * ROW] = fault
    assert not measured(samples, box_of("fsk")).any()


@given(st.integers(0, 63), st.integers(1, 64), st.integers(0, 255), st.integers(1, 256))
def test_any_box_gives_features_in_range(start, rows, low, columns):
    box = [start, min(start + rows, 64), low, min(low + columns, 256)]
    found = measured(received("chirp"), box)
    assert max(np.linalg.norm(found[KEYING]), np.linalg.norm(found[REPEATS])) < 1.05
    assert (found[TRUST:] >= 0).all()


def test_a_model_remembers_all_that_it_embedded(reader, tmp_path):
    reader.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded == reader
    assert loaded.embed_stored(loaded.memory[0]) == pytest.approx(reader.gate.examples_of(0))
    assert (reader.gate.examples[:, TRUST] > 0.9).all()


def test_a_pool_is_embedded_again_with_its_features(reader, heard, tmp_path):
    unknowns = [one for frame in heard[:3] for one in analyse(frame, reader).unknowns]
    site = Site.open_or_start(tmp_path / "site", reader)
    site.add(one._replace(encoder=0, embedding=0 * one.embedding) for one in unknowns)
    expected = np.array([one.embedding for one in unknowns])
    assert site.pool.read(reader).embeddings == pytest.approx(expected, abs=1e-4)
    assert expected[:, TRUST].any()


def test_the_same_encoder_without_the_features_is_another_encoder(reader):
    assert reader.networks.encoder_id != replace(reader.networks, reads_iq=False).encoder_id


@pytest.mark.parametrize("link", ["elrs_flrc_500hz", "generic_triplet_hopper"])
def test_a_model_of_iq_gives_the_same_names_without_it(reader, frames, link):
    for frame in frames(2, link, seed=9):
        for one in frame, frame._replace(samples=None):
            labels = {found.label for found in analyse(one, reader).record.detections}
            assert labels == {link if link == "elrs_flrc_500hz" else None}
