# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, within the usual 1 in 8 to 1 in 128.
family: elrs_900
kind: drone
description: ExpressLRS 915 MHz, LoRa, 100 Hz
channels:
  - {first_hz: 903.5e6, step_hz: 0.6e6, count: 40}
hopping: {every: 4, order: random}
rhythms:
  - period_s: 10e-3
    far_end_every: 32
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 7, preamble_symbols: 8}
        duration_s: 8.77e-3
