# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, where it is not the mode's default.
family: elrs_900
kind: drone
description: ExpressLRS 915 MHz, LoRa, 100 Hz
channels:
  - {first_hz: 903.5e6, step_hz: 0.6e6, count: 40}  # FCC915
  - {first_hz: 915.5e6, step_hz: 0.6e6, count: 20}  # AU915
hopping: {plans: true, every: 4, order: random}
rhythms:
  - period_s: 10e-3
    far_end_every: {one_of: [32, 32, {between: [4, 128]}]}
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 7, preamble_symbols: 8}
        duration_s: 8.77e-3
