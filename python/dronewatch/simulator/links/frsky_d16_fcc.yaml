# Sourced (DIY-Multiprotocol-TX-Module): modulation, burst length, period, hop set.
# Assumed: the reply's length and gap, the Gaussian filter.
family: frsky
kind: drone
description: FrSky D16, FCC
channels:
  - {first_hz: 2404e6, step_hz: 0.3e6, count: 235}
hopping: {every: 2, channels: 47}
rhythms:
  - period_s: 9e-3
    packets:
      - modulation: &fsk
          {type: fsk, baud: {one_of: [70e3, 77e3]}, deviation_hz: 57e3, bt: {one_of: [1, 0.5]}}
        duration_s: 4.25e-3
      - modulation: *fsk
        duration_s: {between: [1.7e-3, 3.2e-3]}
        gap_s: {between: [0.5e-3, 1.5e-3]}
        far_end: true
