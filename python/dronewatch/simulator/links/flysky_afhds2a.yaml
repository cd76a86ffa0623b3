# Sourced (DIY-Multiprotocol-TX-Module): period, size of the hop set.
# Assumed: the modulation, the burst length, the channel grid.
family: flysky
kind: drone
description: FlySky AFHDS 2A
channels:
  - {first_hz: 2400.5e6, step_hz: 0.5e6, count: 164}
hopping: {channels: 16}
rhythms:
  - period_s: 3.85e-3
    packets:
      - modulation:
          type: fsk
          baud: {one_of: [500e3, 500e3, 250e3]}
          deviation_hz: {between: [125e3, 250e3]}
          bt: {one_of: [null, 1, 0.5]}
        duration_s: {between: [0.65e-3, 1.5e-3]}
