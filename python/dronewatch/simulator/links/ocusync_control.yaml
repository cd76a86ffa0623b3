# Sourced (RUB-SysSec/DroneSecurity, tmbinc/random): carriers, burst length, pilot symbols, a mode
# of 3 MHz. From published spectrograms (DroneRFa): gaps of 4 and 6 ms.
# Assumed: the hop grids and sets, the pilot roots, that it sends in the video's pauses.
family: ocusync_control
kind: drone
description: DJI OcuSync 2 uplink
channels:
  - {first_hz: 2404.5e6, step_hz: 2e6, count: 37}
  - {first_hz: 5728.5e6, step_hz: 2e6, count: 60}
hopping: {plans: true, channels: {one_of: [null, {between: [8, 37]}]}}
rhythms:
  - period_s: 10e-3
    packets:
      - &hop
        modulation:
          type: ofdm
          carriers: {one_of: [72, 72, 72, 144, 180]}
          spacing_hz: 15e3
          prefix: 0.0703
          zadoff_chu: [[1, 29], [7, 29]]
        at_s: 5.2e-3
        duration_s: 0.51e-3
      - {<<: *hop, at_s: 9.2e-3}
