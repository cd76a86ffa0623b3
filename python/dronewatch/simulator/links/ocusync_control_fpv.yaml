# Sourced (RFUAV's table 4 at second hand, one unit): width, burst length, period, pattern length.
# Assumed: OcuSync 2 numerology, the hop grid.
family: ocusync_control
kind: drone
description: DJI FPV uplink
channels:
  - {first_hz: 2405.5e6, step_hz: 2e6, count: 37}
hopping: {channels: 10}
rhythms:
  - period_s: 4e-3
    packets:
      - modulation: {type: ofdm, carriers: 332, spacing_hz: 15e3, prefix: 0.0703}
        duration_s: 0.64e-3
