# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, within the usual 1 in 8 to 1 in 128.
family: elrs_900
kind: drone
description: ExpressLRS 915 MHz, LoRa, 50 Hz
channels:
  - {first_hz: 903.5e6, step_hz: 0.6e6, count: 40}
hopping: {every: 4, order: random}
rhythms:
  - period_s: 20e-3
    far_end_every: 16
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 8, preamble_symbols: 10}
        duration_s: 18.56e-3
