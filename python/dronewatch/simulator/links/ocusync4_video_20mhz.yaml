# Sourced (second-hand reports): spacing, prefix, width, frame period, 5.8 GHz channels.
# Assumed: the burst length, the amplifier, the 2.4 GHz channels.
family: ocusync_video
kind: drone
description: DJI O4 downlink, 20 MHz mode
channels:
  - {first_hz: 2410.5e6, step_hz: 1e6, count: 63}
  - 5768.5e6
  - 5789.5e6
  - 5814.5e6
uplink: ocusync_control_mini4
rhythms:
  - period_s: 2.5e-3
    packets:
      - modulation:
          type: ofdm
          carriers: 600
          spacing_hz: 30e3
          prefix: 0.0703
          headroom_db: {one_of: [12, 8, 5]}
        duration_s: {one_of: [[1.2e-3, 2e-3], {between: [1e-3, 2e-3]}]}
