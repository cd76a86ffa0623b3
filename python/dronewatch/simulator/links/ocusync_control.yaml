# Sourced (RUB-SysSec/DroneSecurity, tmbinc/random): carriers, burst length, pilot symbols.
# Assumed: the period, the hop grid and set, the pilot roots.
family: ocusync_control
kind: drone
description: DJI OcuSync 2 uplink
channels:
  - {first_hz: 2404.5e6, step_hz: 2e6, count: 37}
hopping: {every: 1}
rhythms:
  - period_s: [4e-3, 6e-3]
    packets:
      - modulation:
          type: ofdm
          carriers: 72
          spacing_hz: 15e3
          prefix: 0.0703
          zadoff_chu: [[1, 29], [7, 29]]
        duration_s: 0.51e-3
