# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: FLRC is GMSK, the share of replies.
family: elrs_flrc
kind: drone
description: ExpressLRS 2.4 GHz, FLRC, 500 Hz
channels:
  - {first_hz: 2400.4e6, step_hz: 1e6, count: 80}
hopping: {every: 2, order: random}
rhythms:
  - period_s: 2e-3
    far_end_every: {one_of: [128, 128, {between: [4, 128]}]}
    packets:
      - modulation: {type: fsk, baud: 650e3, deviation_hz: 162.5e3, bt: 1}
        duration_s: 0.389e-3
