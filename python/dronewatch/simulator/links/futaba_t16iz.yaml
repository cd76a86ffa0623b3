# From published spectrograms (DroneRFa): period.
# Assumed: all else.
# Too little is known to name it, so it serves as an unknown.
family: futaba_fasst
kind: drone
description: Futaba T6IZ and T16IZ
channels:
  - {first_hz: 2405e6, step_hz: 2.048e6, count: 36}
hopping: {channels: {between: [15, 36]}}
rhythms:
  - period_s: [14.5e-3, 15.5e-3]
    packets:
      - modulation:
          type: fsk
          baud: {between: [0.8e6, 1.8e6]}
          deviation_hz: {between: [0.25e6, 0.5e6]}
          bt: {one_of: [0.5, 1, null]}
        duration_s: {between: [1e-3, 5e-3]}
