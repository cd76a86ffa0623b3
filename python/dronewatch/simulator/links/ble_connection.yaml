# Sourced (public descriptions of the standard): modulation at 1 and 2 Mb/s, channel grid,
# intervals of whole steps of 1.25 ms.
# Assumed: the packet lengths, the gap, which intervals are usual, the channels avoided.
family: ble
kind: ambient
description: Bluetooth Low Energy connection
prevalence: 0.25
channels:
  - {first_hz: 2404e6, step_hz: 2e6, count: 11}
  - {first_hz: 2428e6, step_hz: 2e6, count: 26}
hopping: {every: 2, channels: {one_of: [null, {between: [9, 37]}]}}
rhythms:
  - period_s: {one_of: [7.5e-3, 8.75e-3, 11.25e-3, 15e-3, 20e-3, 30e-3, 48.75e-3]}
    packets:
      - modulation: &fsk
          one_of:
            - {type: fsk, baud: 1e6, deviation_hz: 250e3, bt: 0.5, preamble_bits: 8}
            - {type: fsk, baud: 2e6, deviation_hz: 500e3, bt: 0.5, preamble_bits: 16}
        duration_s: {one_of: [[0.08e-3, 2.1e-3], {between: [0.08e-3, 2.1e-3]}, [1e-3, 2.1e-3]]}
      - modulation: *fsk
        duration_s: {one_of: [80e-6, 44e-6, [80e-6, 2.1e-3]]}
        gap_s: 150e-6
        far_end: true
