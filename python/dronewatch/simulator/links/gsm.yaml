# Assumed throughout, after the narrow carriers beside LTE in real captures.
family: gsm
kind: ambient
description: A GSM carrier whose time slots are partly in use
channels:
  - {first_hz: 925.2e6, step_hz: 200e3, count: 174}
  - {first_hz: 1805.2e6, step_hz: 200e3, count: 374}
rhythms:
  - period_s: 577e-6
    chance: [0.2, 1]
    packets:
      - modulation: {type: fsk, baud: 270.833e3, deviation_hz: 67.708e3, bt: 0.3, preamble_bits: 0}
        duration_s: 546e-6
