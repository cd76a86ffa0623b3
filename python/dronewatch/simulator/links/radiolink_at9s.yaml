# From published spectrograms (DroneRFa): period.
# Assumed: all else.
# Too little is known to name it, so it serves as an unknown.
family: radiolink
kind: drone
description: RadioLink AT9S
channels:
  - {first_hz: 2405e6, step_hz: 5e6, count: 16}
hopping: {channels: {between: [15, 16]}}
rhythms:
  - period_s: [5.7e-3, 6.3e-3]
    packets:
      - modulation:
          type: fsk
          baud: 2e6
          deviation_hz: 0.5e6
          code_chips: {one_of: [32, 16]}
          preamble_bits: 8
        duration_s: {between: [0.8e-3, 2.5e-3]}
