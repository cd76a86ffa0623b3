# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the preamble, the share of replies.
family: elrs_fsk
kind: drone
description: ExpressLRS 2.4 GHz, FSK, 1000 Hz
channels:
  - {first_hz: 2400.4e6, step_hz: 1e6, count: 80}
hopping: {every: 2, order: random}
rhythms:
  - period_s: 1e-3
    far_end_every: {one_of: [128, 128, {between: [4, 128]}]}
    packets:
      - modulation: {type: fsk, baud: 300e3, deviation_hz: 100e3, preamble_bits: 16}
        duration_s: 0.69e-3
