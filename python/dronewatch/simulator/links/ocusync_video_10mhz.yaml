# Sourced (tmbinc/random, DJI's SDK reference): carriers, burst length, pilot symbols, 2.4 GHz
# channels.
# Assumed: the period, a duty of about 30 to 90%, the pilot roots, the 5.8 GHz channels.
family: ocusync_video
kind: drone
description: DJI OcuSync 2 downlink, 10 MHz mode
channels:
  - {first_hz: 2405.5e6, step_hz: 1e6, count: 73}
  - {first_hz: 5735.5e6, step_hz: 1e6, count: 105}
rhythms:
  - period_s: [1.1e-3, 1.4e-3]
    chance: [0.4, 0.95]
    packets:
      - modulation:
          type: ofdm
          carriers: 600
          spacing_hz: 15e3
          prefix: 0.0703
          zadoff_chu: [[1, 29], [8, 29], [15, 29]]
        duration_s: 1.07e-3
