# Sourced (one capture, at second hand): spacing, prefix, width.
# Assumed: the burst length, the period, the channels.
family: lightbridge
kind: drone
description: DJI Lightbridge downlink
channels:
  - {first_hz: 2406.5e6, step_hz: 10e6, count: 8}
rhythms:
  - period_s: [12e-3, 16e-3]
    packets:
      - modulation: {type: ofdm, carriers: 864, spacing_hz: 10937.5, prefix: 0.125}
        duration_s: 9.8e-3
