# Sourced (DIY-Multiprotocol-TX-Module): modulation, burst length, period, hop set, reply slot.
# Assumed: the Gaussian filter, a reply as long as a command.
family: frsky
kind: drone
description: FrSky D8
channels:
  - {first_hz: 2404e6, step_hz: 0.3e6, count: 235}
hopping: {channels: 47}
rhythms:
  - period_s: 9e-3
    far_end_every: 4
    packets:
      - modulation: {type: fsk, baud: 31e3, deviation_hz: 31.7e3, bt: {one_of: [1, 0.5]}}
        duration_s: 6.7e-3
