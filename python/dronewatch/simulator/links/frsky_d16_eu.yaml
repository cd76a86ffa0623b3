# Sourced (DIY-Multiprotocol-TX-Module): modulation, burst length, period, hop set.
# Assumed: the reply's length and gap, a channel that is always free.
family: frsky
kind: drone
description: FrSky D16, EU
channels:
  - {first_hz: 2405e6, step_hz: 0.3e6, count: 235}
hopping: {every: 2, channels: 47}
rhythms:
  - period_s: 9e-3
    packets:
      - modulation: &fsk {type: fsk, baud: 100e3, deviation_hz: 70e3}
        duration_s: 3.3e-3
      - modulation: *fsk
        duration_s: {between: [1.7e-3, 3.2e-3]}
        gap_s: {between: [0.5e-3, 1.5e-3]}
        far_end: true
