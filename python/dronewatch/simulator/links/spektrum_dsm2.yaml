# Sourced (DIY-Multiprotocol-TX-Module): code length, burst lengths and spacing, period, hop set.
# At second hand: chip rate.
# Assumed: GFSK chips and their deviation, the codes.
family: spektrum_dsm
kind: drone
description: Spektrum DSM2, 22 ms
channels:
  - {first_hz: 2403e6, step_hz: 1e6, count: 73}
hopping: {channels: 2}
rhythms:
  - period_s: 22e-3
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
