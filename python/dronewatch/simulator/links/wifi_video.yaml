# Sourced (ns-3's Wi-Fi model): modulation, packet lengths, gaps, beacon period.
# Assumed: 25 to 60 pictures a second, the packets in each, the channels.
family: wifi
kind: ambient
description: 802.11n that carries video, as from a camera or a Wi-Fi drone
partly_seen: true
prevalence: 0.1
channels:
  - {first_hz: 2412e6, step_hz: 5e6, count: 13}
  - {first_hz: 5180e6, step_hz: 20e6, count: 8}
  - {first_hz: 5500e6, step_hz: 20e6, count: 12}
  - {first_hz: 5745e6, step_hz: 20e6, count: 5}
rhythms:
  - period_s: {one_of: [33.333e-3, 40e-3, 16.667e-3]}
    repeats: [4, 16]
    packets:
      - modulation:
          type: ofdm
          carriers: 56
          spacing_hz: 312.5e3
          prefix: 0.25
          training_symbols: 2
        duration_s: [0.2e-3, 0.6e-3]
        gap_s: 90e-6
      - modulation: &ofdm
          type: ofdm
          carriers: 52
          spacing_hz: 312.5e3
          prefix: 0.25
          training_symbols: 2
        duration_s: 32e-6
        gap_s: 16e-6
        far_end: true
  - period_s: 102.4e-3
    packets:
      - modulation: *ofdm
        duration_s: 0.4e-3
