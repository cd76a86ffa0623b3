# From RFUAV's example picture, of one unit: two lobes of 1.2 MHz, burst length, gaps of 4 and 6 ms
# in the video's pauses, a pattern of a few channels.
# Assumed: OcuSync 2 numerology, the hop grids.
family: ocusync_control
kind: drone
description: DJI FPV uplink, two lobes at once
channels:
  - {first_hz: 2405.5e6, step_hz: 2e6, count: 37}
  - {first_hz: 5728.5e6, step_hz: 2e6, count: 60}
hopping: {plans: true, every: {one_of: [1, 2]}, channels: {between: [4, 12]}}
rhythms:
  - period_s: 10e-3
    packets:
      - &hop
        modulation:
          type: ofdm
          carriers: {one_of: [184, 176, 200]}
          empty_carriers: {one_of: [24, 16, 40]}
          spacing_hz: 15e3
          prefix: 0.0703
        at_s: 5.2e-3
        duration_s: {between: [0.52e-3, 0.66e-3]}
      - {<<: *hop, at_s: 9.2e-3}
