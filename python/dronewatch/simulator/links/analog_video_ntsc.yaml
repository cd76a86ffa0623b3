# Sourced (fsphil/hacktv, Betaflight's channel table, PySDR): line and field timing, colour and
# sound carriers, 5.8 GHz channels. Compared with one real NTSC transmitter, whose swing is 5.3 MHz.
# Assumed: the range of swings, the picture, the sound's level, the 1.2 and 2.4 GHz channels.
family: analog_video
kind: drone
description: Analogue FPV video, NTSC
channels:
  - {first_hz: 1080e6, step_hz: 40e6, count: 8}
  - 1258e6
  - {first_hz: 2412e6, step_hz: 4e6, count: 15}
  - {first_hz: 5725e6, step_hz: 20e6, count: 8}
  - {first_hz: 5733e6, step_hz: 19e6, count: 8}
  - {first_hz: 5740e6, step_hz: 20e6, count: 8}
  - {first_hz: 5658e6, step_hz: 37e6, count: 8}
  - {first_hz: 5645e6, step_hz: 20e6, count: 4}
  - {first_hz: 5885e6, step_hz: 20e6, count: 4}
rhythms:
  - period_s: 16.6835e-3
    packets:
      - modulation:
          type: fm_video
          line_s: 63.556e-6
          active_s: 52.9e-6
          colour_hz: 3.579545e6
          swing_hz: {between: [3e6, 10e6]}
          patches: {between: [2, 24]}
          brightness: {between: [0.15, 0.8]}
          contrast: {between: [0.08, 0.6]}
          grain: {between: [0.01, 0.12]}
          saturation: {between: [0.01, 0.25]}
          sound_hz: {one_of: [[], [], [5.5e6], [6e6], [6.5e6], [6e6, 6.5e6]]}
          sound_db: {between: [-35.0, -22.0]}
        duration_s: 16.6835e-3
