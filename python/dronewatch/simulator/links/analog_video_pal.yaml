# Sourced (fsphil/hacktv, Betaflight's channel table): line and field timing, colour carrier, 5.8
# GHz channels.
# Assumed: the swing, the picture, the 2.4 GHz channels, no sound carrier.
family: analog_video
kind: drone
description: Analogue FPV video, PAL
channels:
  - {first_hz: 2412e6, step_hz: 4e6, count: 15}
  - {first_hz: 5725e6, step_hz: 20e6, count: 8}
  - {first_hz: 5733e6, step_hz: 19e6, count: 8}
  - {first_hz: 5740e6, step_hz: 20e6, count: 8}
  - {first_hz: 5658e6, step_hz: 37e6, count: 8}
  - {first_hz: 5645e6, step_hz: 20e6, count: 4}
  - {first_hz: 5885e6, step_hz: 20e6, count: 4}
rhythms:
  - period_s: 20e-3
    packets:
      - modulation:
          type: fm_video
          line_s: 64e-6
          active_s: 51.95e-6
          colour_hz: 4.43361875e6
          swing_hz: 7.5e6
        duration_s: 20e-3
