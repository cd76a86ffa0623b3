# Sourced (one capture, at second hand): spacing, prefix. From published spectrograms (DroneRFa):
# period, duty, width.
# Assumed: the channels, the amplifier.
family: lightbridge
kind: drone
description: DJI Lightbridge downlink
channels:
  - {first_hz: 2406.5e6, step_hz: 10e6, count: 8}
  - {first_hz: 5735e6, step_hz: 10e6, count: 11}
uplink: lightbridge_control
rhythms:
  - period_s: [13.7e-3, 14.3e-3]
    packets:
      - modulation:
          type: ofdm
          carriers: {one_of: [864, 840, 912]}
          spacing_hz: 10937.5
          prefix: 0.125
          headroom_db: {one_of: [12, 8, 5]}
        duration_s: {one_of: [9.7e-3, 9.3e-3, 10.1e-3]}
