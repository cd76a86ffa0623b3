# Sourced (tmbinc/random, DJI's SDK reference): carriers, pilot symbols, 2.4 GHz channels. From
# published spectrograms (DroneRFa, RFUAV): bursts of 2 to 5 ms on a raster of 1 ms, in a pattern of
# 10 or 20 ms with a duty of 0.70 to 0.77, and a lighter pattern of 1 and 2 ms. The uplink has the
# slots at 5 and 9 ms.
# Assumed: how often each pattern occurs, the pilot roots, the amplifier, the 5.8 GHz channels.
family: ocusync_video
kind: drone
description: DJI OcuSync 2 downlink, 20 MHz mode
channels:
  - {first_hz: 2410.5e6, step_hz: 1e6, count: 63}
  - {first_hz: 5735.5e6, step_hz: 1e6, count: 105}
uplink: {one_of: [ocusync_control, ocusync_control_fpv]}
rhythms:
  - one_of:
      - period_s: 10e-3
        packets:
          - &slots
            modulation:
              type: ofdm
              carriers: 1200
              spacing_hz: 15e3
              prefix: 0.0703
              zadoff_chu: [[1, 29], [8, 29], [15, 29]]
              frame_symbols: 15
              headroom_db: {one_of: [12, 8, 5]}
            slot_s: 1e-3
            duration_s: [4e-3, 5e-3]
          - {<<: *slots, at_s: 6e-3, duration_s: [2e-3, 3e-3]}
      - period_s: 10e-3
        packets:
          - {<<: *slots, duration_s: {one_of: [[4e-3, 5e-3], [3e-3, 5e-3]]}}
          - {<<: *slots, at_s: 6e-3, duration_s: 3e-3}
      - period_s: 20e-3
        packets:
          - {<<: *slots, duration_s: {one_of: [5e-3, 4e-3]}}
          - {<<: *slots, at_s: 7e-3, duration_s: 2e-3}
          - {<<: *slots, at_s: 10e-3, duration_s: 5e-3}
          - {<<: *slots, at_s: 16e-3, duration_s: 3e-3}
      - period_s: 10e-3
        packets:
          - {<<: *slots, at_s: 1e-3, duration_s: {one_of: [2e-3, [2e-3, 4e-3]]}}
          - {<<: *slots, at_s: 6e-3, duration_s: 1e-3}
          - {<<: *slots, at_s: 8e-3, duration_s: 1e-3}
