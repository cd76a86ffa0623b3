# Sourced (hd-zero/hdzero-vtx): channels. At second hand: spacing, prefix, carriers.
# Assumed: it sends without a pause.
family: hdzero
kind: drone
description: HDZero digital video, 27 MHz mode
channels:
  - {first_hz: 5658e6, step_hz: 37e6, count: 8}
  - 5705e6
  - 5740e6
  - 5760e6
  - 5800e6
rhythms:
  - period_s: 4e-3
    packets:
      - modulation: {type: ofdm, carriers: 888, spacing_hz: 26367.1875, prefix: 0.03125}
        duration_s: 4e-3
