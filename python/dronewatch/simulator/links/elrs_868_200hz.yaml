# Sourced (ExpressLRS's source): modulation, burst length, period, channels, hopping.
# Assumed: the share of replies, within the usual 1 in 8 to 1 in 128.
family: elrs_900
kind: drone
description: ExpressLRS 868 MHz, LoRa, 200 Hz
channels:
  - {first_hz: 863.275e6, step_hz: 0.525e6, count: 13}
hopping: {every: 4, order: random}
rhythms:
  - period_s: 5e-3
    far_end_every: 64
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 6, preamble_symbols: 8}
        duration_s: 4.38e-3
