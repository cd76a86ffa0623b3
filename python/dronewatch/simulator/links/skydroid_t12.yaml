# From published spectrograms (DroneRFa): burst length, bursts 5 or 10 ms apart.
# Assumed: the modulation, the hop grid.
# Too little is known to name it, so it serves as an unknown.
family: skydroid
kind: drone
description: Skydroid T12
channels:
  - {first_hz: 2405e6, step_hz: 1.5e6, count: 48}
hopping: {channels: {between: [15, 48]}}
rhythms:
  - period_s: 5e-3
    chance: [0.6, 0.9]
    packets:
      - modulation:
          type: fsk
          baud: {between: [0.4e6, 1.2e6]}
          deviation_hz: {between: [0.15e6, 0.4e6]}
          bt: {one_of: [0.5, 1, null]}
        duration_s: {between: [2.1e-3, 2.5e-3]}
