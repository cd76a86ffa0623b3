# Sourced (public descriptions of the standard): modulation, channel grid.
# Assumed: the packet lengths, the gap, the interval.
family: ble
kind: ambient
description: Bluetooth Low Energy connection
prevalence: 0.25
channels:
  - {first_hz: 2404e6, step_hz: 2e6, count: 11}
  - {first_hz: 2428e6, step_hz: 2e6, count: 26}
hopping: {every: 2}
rhythms:
  - period_s: [7.5e-3, 50e-3]
    packets:
      - modulation: &fsk {type: fsk, baud: 1e6, deviation_hz: 250e3, bt: 0.5, preamble_bits: 8}
        duration_s: [0.08e-3, 2.1e-3]
      - modulation: *fsk
        duration_s: 80e-6
        gap_s: 150e-6
        far_end: true
