# Sourced (ns-3's Wi-Fi model): modulation, packet lengths, gaps, beacon period.
# Assumed: the traffic, the longest aggregate, the channels.
family: wifi
kind: ambient
description: 802.11n, 20 MHz, with aggregates, acknowledgements and beacons
partly_seen: true
prevalence: 0.55
channels:
  - {first_hz: 2412e6, step_hz: 5e6, count: 13}
  - {first_hz: 5180e6, step_hz: 20e6, count: 8}
  - {first_hz: 5500e6, step_hz: 20e6, count: 12}
  - {first_hz: 5745e6, step_hz: 20e6, count: 5}
rhythms:
  - idle_s: {one_of: [[50e-6, 15e-3], [50e-6, 15e-3], [40e-6, 1e-3]]}
    repeats: [1, 3]
    chance: [0.08, 0.9]
    packets:
      - modulation:
          type: ofdm
          carriers: 56
          spacing_hz: 312.5e3
          prefix: 0.25
          training_symbols: 2
        duration_s: {one_of: [[60e-6, 4e-3], [40e-6, 0.3e-3], [1e-3, 4e-3]]}
        gap_s: {between: [30e-6, 150e-6]}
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
        duration_s: 0.45e-3
