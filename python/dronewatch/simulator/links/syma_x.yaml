# Sourced (DIY-Multiprotocol-TX-Module): bit rate, burst length, period, four channels with two
# packets each.
# Assumed: the deviation, the range of channels.
family: syma
kind: drone
description: Syma X toy drones
channels:
  - {first_hz: 2410e6, step_hz: 1e6, count: 64}
hopping: {every: 2, channels: 4}
rhythms:
  - period_s: 4e-3
    packets:
      - modulation:
          {type: fsk, baud: 250e3, deviation_hz: {between: [125e3, 205e3]}, bt: 0.5, preamble_bits: 8}
        duration_s: 0.6e-3
