# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, where it is not the mode's default.
family: elrs_900
kind: drone
description: ExpressLRS 868 MHz, LoRa, 200 Hz
channels:
  - {first_hz: 863.275e6, step_hz: 0.525e6, count: 13}  # EU868
  - {first_hz: 865.375e6, step_hz: 0.525e6, count: 4}  # IN866
hopping: {plans: true, every: 4, order: random}
rhythms:
  - period_s: 5e-3
    far_end_every: {one_of: [64, 64, {between: [4, 128]}]}
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 6, preamble_symbols: 8}
        duration_s: 4.38e-3
