# Sourced (ArduPilot/SiK): modulation, longest packet, window length, channels.
# Assumed: three packets of random length in each window, the grid within the band.
family: sik
kind: drone
description: SiK telemetry radio, 868 MHz, 64 kb/s
channels:
  - {first_hz: 868.1e6, step_hz: 0.18e6, count: 10}
hopping: {every: 3}
rhythms:
  - period_s: 114e-3
    repeats: 3
    far_end_every: 2
    packets:
      - modulation: {type: fsk, baud: 64e3, deviation_hz: 63.75e3, bt: 0.5}
        duration_s: {one_of: [[4e-3, 33e-3], [2e-3, 12e-3], [15e-3, 33e-3]]}
        gap_s: {between: [0.5e-3, 4.5e-3]}
