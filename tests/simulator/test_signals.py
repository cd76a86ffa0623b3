"""What is measured in the samples agrees with the link files and with the labels."""

import numpy as np
import pytest
import yaml
from scipy import fft, signal

from dronewatch.simulator import Air, Transmitter, load_links
from dronewatch.simulator.modulators import Oqpsk

LINKS = load_links()
NOISE_POWER = 1e-5


def power(samples):
    return float(np.mean(np.abs(samples) ** 2))


def db(ratio):
    return 10 * np.log10(ratio)


def first_burst(air):
    """The first burst that starts after the stream does, with its samples."""
    chunks = []
    while True:
        samples, bursts = air.read(2**16)
        chunks.append(samples)
        for burst in bursts:
            if burst.sample_start > 0 and burst.sample_stop <= air.position:
                return burst, np.concatenate(chunks)[burst.sample_start : burst.sample_stop]


def one_channel(tmp_path, modulation, centre_hz=1e9):
    path = tmp_path / "probe.yaml"
    path.write_text(
        f"{{family: probe, kind: drone, channels: [{centre_hz}], rhythms: "
        f"[{{period_s: 4e-3, packets: [{{duration_s: 2e-3, modulation: {modulation}}}]}}]}}"
    )
    return str(path)


@pytest.mark.parametrize("name", LINKS)
def test_every_link_has_the_bandwidth_and_snr_of_its_label(name, tmp_path):
    # The link is pinned to one channel, so that a narrow and cheap view holds all of it.
    link = LINKS[name]
    pinned = link.model_dump(mode="json") | {"channels": [1e9], "hopping": None}
    for rhythm in pinned["rhythms"]:
        rhythm["chance"] = 1
        for packet in rhythm["packets"]:
            packet["shift_hz"] = 0
    path = tmp_path / "pinned.yaml"
    path.write_text(yaml.safe_dump(pinned))
    rate = max(1.5 * link.bandwidth_hz, 1e6)
    air = Air([Transmitter(str(path), 50)], rate=rate, freq=1e9, impairments=False)
    burst, samples = first_burst(air)

    width = burst.freq_high_hz - burst.freq_low_hz
    assert db(power(samples) / (NOISE_POWER * width / rate)) == pytest.approx(burst.snr_db, abs=0.7)
    spectrum = np.abs(fft.fft(samples)) ** 2
    offset = np.abs(fft.fftfreq(samples.size, 1 / rate))
    assert spectrum[offset <= width / 2].sum() > 0.9 * spectrum.sum()
    assert spectrum[offset <= width / 8].sum() < 0.9 * spectrum.sum()


@pytest.mark.parametrize(
    ("name", "length_s", "period_s"),
    [("elrs_2g4_500hz", 1.507e-3, 2e-3), ("elrs_flrc_500hz", 0.389e-3, 2e-3)],
)
def test_bursts_are_measured_where_their_labels_are(name, length_s, period_s):
    rate = 100e6
    samples, bursts = Air([Transmitter(name, 60)], rate=rate, impairments=False).read(2**20)
    envelope = np.abs(samples)
    on = signal.medfilt(envelope[::100], 9) > 0.02
    rises = 100 * np.flatnonzero(np.diff(on.astype(int)) > 0)
    whole = [burst for burst in bursts if burst.sample_start > 0]
    assert rises == pytest.approx([burst.sample_start for burst in whole], abs=300)
    assert np.diff(rises) / rate == pytest.approx(period_s, abs=5e-6)
    assert whole[0].sample_count / rate == pytest.approx(length_s, abs=1e-7)
    assert 100 * on.sum() == pytest.approx(
        sum(min(burst.sample_stop, samples.size) - burst.sample_start for burst in bursts), rel=0.01
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_labelled_snr_holds_through_echoes_and_fading(seed):
    loud = Air([Transmitter("generic_triplet_hopper", 30)], seed=seed)
    burst, samples = first_burst(loud)
    offset, density = signal.welch(
        Air([], seed=seed).read(2**17)[0], loud.rate, detrend=False, return_onesided=False
    )
    inside = (offset + loud.freq > burst.freq_low_hz) & (offset + loud.freq < burst.freq_high_hz)
    noise = np.median(density[inside]) * (burst.freq_high_hz - burst.freq_low_hz)
    assert db(power(samples) / noise) == pytest.approx(burst.snr_db, abs=1)


def test_a_burst_over_the_edge_is_cut_and_does_not_alias(tmp_path):
    link = one_channel(tmp_path, "{type: ofdm, carriers: 200, spacing_hz: 20e3, prefix: 0.1}")
    air = Air([Transmitter(link, 40)], freq=1e9 - 10e6, impairments=False)
    burst, samples = first_burst(air)
    assert burst.freq_high_hz == 1e9
    assert burst.freq_low_hz == pytest.approx(1e9 - 2.01e6)
    offset, density = signal.welch(samples, air.rate, nperseg=1024, return_onesided=False)
    level = db(density / (NOISE_POWER / air.rate))
    assert level[(offset > 8.2e6) & (offset < 9.8e6)].mean() == pytest.approx(40, abs=1)
    assert level[(offset > -9.9e6) & (offset < -8e6)].mean() == pytest.approx(0, abs=1)


def test_lora_chirps_rise_at_the_rate_of_their_spreading_factor(tmp_path):
    link = one_channel(tmp_path, "{type: lora, bandwidth_hz: 500e3, spreading_factor: 7}")
    air = Air([Transmitter(link, 70)], rate=2e6, freq=1e9, impairments=False)
    symbol = first_burst(air)[1][512 + 50 : 1024 - 50]
    frequency = np.angle(symbol[1:] * symbol[:-1].conj()) * air.rate / (2 * np.pi)
    slope = np.polyfit(np.arange(frequency.size) / air.rate, frequency, 1)[0]
    assert slope == pytest.approx(500e3**2 / 2**7, rel=0.02)


def test_zigbee_starts_with_eight_of_the_standards_first_chip_sequence():
    modulator = Oqpsk(type="oqpsk", chip_rate=2e6)
    samples = modulator.modulate(8 * 32 * 6, np.random.default_rng(0))
    chips = np.column_stack([samples[6::12].real, np.roll(samples, -12)[::12].imag]).ravel()
    assert "".join(str(int(one > 0)) for one in chips) == 8 * "11011001110000110101001000101110"
    assert np.abs(samples) == pytest.approx(1, abs=1e-5)


def test_droneid_has_the_symbol_length_of_lte():
    air = Air([Transmitter("droneid", 40)], rate=15.36e6, freq=2444.5e6, impairments=False)
    samples = first_burst(air)[1]
    echo = np.abs(signal.correlate(samples, samples))[samples.size - 1 :]
    assert 500 + np.argmax(echo[500:2000]) == 1024  # the cyclic prefix repeats a symbol later


def test_an_idle_lte_cell_sends_four_pilot_symbols_a_millisecond():
    air = Air([Transmitter("lte_fdd_idle", 30)], rate=15.36e6, freq=796e6, impairments=False)
    samples = air.read(15_360 * 40)[0]
    echo = np.abs(signal.correlate(samples, samples))[samples.size - 1 :]
    folded = np.median(np.abs(samples.reshape(40, -1, 128)) ** 2, axis=0).mean(axis=1)
    lit = folded > 10 * folded.min()
    assert np.sum(lit & ~np.roll(lit, 1)) == 4
    assert lit.mean() == pytest.approx(4 / 14, abs=0.06)
    assert echo[1024] > 5 * np.median(echo[500:2000])


def test_a_meter_keys_its_carrier_in_manchester_code(tmp_path):
    link = one_channel(tmp_path, "{type: ook, chip_rate: 32768}")
    air = Air([Transmitter(link, 50)], rate=32768 * 32, freq=1e9, impairments=False)
    chips = np.abs(first_burst(air)[1][16::32][:64])
    on = chips > chips.max() / 2
    assert np.array_equal(on[::2], ~on[1::2])
    assert 0 < on[::2].sum() < 32


def level_db(samples, rate):
    offset, density = signal.welch(samples, rate, nperseg=512, return_onesided=False, detrend=False)
    return lambda low, high: db(density[(offset > low) & (offset < high)].mean() / density.max())


def test_the_uplink_of_dji_fpv_has_two_lobes():
    air = Air([Transmitter("ocusync_control_fpv", 40)], rate=100e6, impairments=False)
    burst, samples = first_burst(air)
    offset = (burst.freq_low_hz + burst.freq_high_hz) / 2 - air.freq
    centred = samples * np.exp(-2j * np.pi * offset * np.arange(samples.size) / air.rate)
    level = level_db(signal.resample_poly(centred, 1, 20), 5e6)
    assert level(-60e3, 60e3) < min(level(-1.2e6, -0.4e6), level(0.4e6, 1.2e6)) - 15


def test_an_amplifier_with_little_headroom_grows_shoulders(tmp_path):
    def shoulder_db(more):
        link = one_channel(
            tmp_path, f"{{type: ofdm, carriers: 600, spacing_hz: 15e3, prefix: 0.07{more}}}"
        )
        air = Air([Transmitter(link, 60)], freq=1e9, impairments=False)
        level = level_db(first_burst(air)[1], air.rate)
        return level(4.9e6, 5.3e6) - level(1e6, 4e6)

    assert shoulder_db("") < -30 < -27 < shoulder_db(", headroom_db: 5") < -20


def test_bluetooths_faster_payload_follows_a_header_of_constant_level(tmp_path):
    link = one_channel(tmp_path, "{type: psk, baud: 1e6, phases: 8, header_bits: 126}")
    air = Air([Transmitter(link, 60)], rate=4e6, freq=1e9, impairments=False)
    envelope = np.abs(first_burst(air)[1])
    header, payload = envelope[20:480], envelope[520:-20]
    assert header.std() / header.mean() < 0.03 < 0.2 < payload.std() / payload.mean()
    assert power(payload) == pytest.approx(power(header), rel=0.05)


def test_analogue_video_carries_its_sound_beside_the_picture(tmp_path):
    video = "type: fm_video, line_s: 64e-6, active_s: 52e-6, colour_hz: 4.43e6, swing_hz: 6e6"
    link = one_channel(tmp_path, f"{{{video}, sound_hz: [6.5e6]}}")
    air = Air([Transmitter(link, 60)], rate=30e6, freq=1e9, impairments=False)
    samples = first_burst(air)[1]
    demodulated = np.angle(samples[1:] * samples[:-1].conj()) * air.rate / (2 * np.pi)
    assert np.percentile(signal.medfilt(demodulated, 45), 3) == pytest.approx(-3e6, abs=0.3e6)
    tone, density = signal.welch(demodulated, air.rate, nperseg=1024)
    assert tone[tone > 5e6][density[tone > 5e6].argmax()] == pytest.approx(6.5e6, abs=30e3)


def test_noise_is_white_and_at_its_stated_level():
    samples, bursts = Air([], impairments=False).read(2**19)
    assert not bursts
    assert power(samples) == pytest.approx(NOISE_POWER, rel=0.02)
    assert np.ptp(db(signal.welch(samples, detrend=False, return_onesided=False)[1])) < 1


def test_receivers_differ_in_roll_off():
    def edge_db(seed):
        level = db(signal.welch(Air([], seed=seed).read(2**16)[0], return_onesided=False)[1])
        return np.median(level[126:131]) - np.median(level[4:40])

    edges = [edge_db(seed) for seed in range(20)]
    assert -13.5 < min(edges) < -8
    assert -3 < max(edges) < 1.5


def test_a_strong_signal_clips_at_full_scale():
    samples, _ = Air([Transmitter("analog_video_ntsc", 70)]).read(2**16)
    assert np.abs(samples.view(np.float32)).max() == 1


def test_gain_steps_come_only_on_request():
    def spread_db(**options):
        samples, _ = Air([], **options).read(2**19)
        return np.ptp(db(np.mean(np.abs(samples.reshape(64, -1)) ** 2, axis=1)))

    assert spread_db() < 0.5
    assert spread_db(gain_steps_per_s=400) > 3
