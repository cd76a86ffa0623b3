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
      - modulation: {type: fsk, baud: 500e3, deviation_hz: 190e3}
        duration_s: 0.74e-3
