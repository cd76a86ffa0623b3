# From published spectrograms (DroneRFa): period.
# Assumed: all else.
# Too little is known to name it, so it serves as an unknown.
family: vbar
kind: drone
description: Mikado VBar Control
channels:
  - {first_hz: 2405e6, step_hz: 1e6, count: 72}
hopping: {channels: {between: [15, 72]}}
rhythms:
  - period_s: [9.5e-3, 10.5e-3]
    packets:
      - modulation:
          type: fsk
          baud: {between: [0.2e6, 1e6]}
          deviation_hz: {between: [60e3, 300e3]}
          bt: {one_of: [0.5, 1, null]}
        duration_s: {between: [0.8e-3, 4e-3]}
