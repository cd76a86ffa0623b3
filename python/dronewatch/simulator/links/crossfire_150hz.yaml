# Sourced (g3gg0/ESP32_CRSFSniffer): modulation, least burst lengths, period, channels.
# Assumed: the gap before the reply, the hop order, the 915 MHz channels.
family: crossfire
kind: drone
description: TBS Crossfire 868 and 915 MHz, 150 Hz
channels:
  - {first_hz: 860.168e6, step_hz: 0.26e6, count: 50}
  - {first_hz: 902.168e6, step_hz: 0.26e6, count: 50}
hopping: {plans: true, every: 2, order: random}
rhythms:
  - period_s: 6.667e-3
    packets:
      - modulation: &fsk {type: fsk, baud: 85e3, deviation_hz: 42.3e3}
        duration_s: {between: [2.2e-3, 2.8e-3]}
      - modulation: *fsk
        duration_s: {between: [1.2e-3, 1.7e-3]}
        gap_s: {between: [0.4e-3, 2e-3]}
        shift_hz: 13e6
        far_end: true
