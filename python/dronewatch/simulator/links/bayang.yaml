# Sourced (DIY-Multiprotocol-TX-Module): bit rate, burst length, period, four channels.
# Assumed: the deviation, how the four channels are chosen.
family: bayang
kind: drone
description: Bayang toy drones
channels:
  - {first_hz: 2400e6, step_hz: 1e6, count: 80}
hopping: {channels: 4}
rhythms:
  - period_s: {one_of: [2e-3, 2e-3, 5e-3]}  # the last with telemetry
    packets:
      - modulation:
          {type: fsk, baud: 1e6, deviation_hz: {between: [160e3, 250e3]}, bt: 0.5, preamble_bits: 24}
        duration_s: 0.2e-3
