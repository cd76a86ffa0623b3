# Sourced (RFUAV's table 4 at second hand, one unit): width, burst length, period, pattern length.
# Assumed: OcuSync 2 numerology, the hop grids, narrower modes (a width read off a plot includes the
# skirts).
family: ocusync_control
kind: drone
description: DJI Mini 3 uplink
channels:
  - {first_hz: 2405.5e6, step_hz: 2e6, count: 37}
  - {first_hz: 5728.5e6, step_hz: 2e6, count: 60}
hopping: {plans: true, channels: 7}
rhythms:
  - period_s: 5.96e-3
    packets:
      - modulation:
          type: ofdm
          carriers: {one_of: [232, 232, 198, 162]}
          spacing_hz: 15e3
          prefix: 0.0703
        duration_s: 0.56e-3
