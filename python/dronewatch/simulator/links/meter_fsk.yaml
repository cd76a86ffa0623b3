# Assumed throughout. Not compared with a recording.
family: meter
kind: ambient
description: A mesh of utility meters that hop with FSK
hopping: {order: random}
channels:
  - {first_hz: 902.4e6, step_hz: 400e3, count: 64}
rhythms:
  - idle_s: [2e-3, 0.3]
    far_end_every: 2
    packets:
      - modulation:
          type: fsk
          baud: {between: [20e3, 200e3]}
          deviation_hz: {between: [15e3, 100e3]}
          bt: {one_of: [0.5, null]}
        duration_s: [2e-3, 60e-3]
