# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, within the usual 1 in 8 to 1 in 128.
family: elrs_2g4
kind: drone
description: ExpressLRS 2.4 GHz, LoRa, 150 Hz
channels:
  - {first_hz: 2400.4e6, step_hz: 1e6, count: 80}
hopping: {every: 4, order: random}
rhythms:
  - period_s: 6.666e-3
    far_end_every: {one_of: [32, 32, {between: [4, 128]}]}
    packets:
      - modulation: {type: lora, bandwidth_hz: 812.5e3, spreading_factor: 7, preamble_symbols: 12}
        duration_s: 5.871e-3
