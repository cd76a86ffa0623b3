# Sourced (DIY-Multiprotocol-TX-Module): code length, burst lengths and spacing, period, hop set.
# At second hand: chip rate.
# Assumed: GFSK chips and their deviation, the codes.
family: spektrum_dsm
kind: drone
description: Spektrum DSMX, 11 ms
channels:
  - {first_hz: 2403e6, step_hz: 2e6, count: 37}
hopping: {channels: 23}
rhythms:
  - period_s: 11e-3
    packets:
      - modulation: &fsk
          type: fsk
          baud: 1e6
          deviation_hz: {between: [200e3, 320e3]}
          bt: 0.5
          preamble_bits: 2
          code_chips: 64
        duration_s: 1.5e-3
      - modulation: *fsk
        duration_s: 1.5e-3
        gap_s: 2.51e-3
