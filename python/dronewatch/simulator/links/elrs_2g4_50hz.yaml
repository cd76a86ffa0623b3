# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, within the usual 1 in 8 to 1 in 128.
family: elrs_2g4
kind: drone
description: ExpressLRS 2.4 GHz, LoRa, 50 Hz
channels:
  - {first_hz: 2400.4e6, step_hz: 1e6, count: 80}
hopping: {every: 2, order: random}
rhythms:
  - period_s: 20e-3
    far_end_every: {one_of: [16, 16, {between: [4, 128]}]}
    packets:
      - modulation: {type: lora, bandwidth_hz: 812.5e3, spreading_factor: 8, preamble_symbols: 12}
        duration_s: 10.798e-3
