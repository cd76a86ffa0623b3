# From published spectrograms (DroneRFa): period, burst length.
# Assumed: spread FSK and its width, the hop grid.
# Too little is known to name it, so it serves as an unknown.
family: futaba_fasst
kind: drone
description: Futaba FASST, as in the T14SG and the Phantom 3
channels:
  - {first_hz: 2405e6, step_hz: 2.048e6, count: 36}
hopping: {channels: {between: [15, 36]}}
rhythms:
  - period_s: [6.7e-3, 7.3e-3]
    packets:
      - modulation:
          type: fsk
          baud: {between: [1.2e6, 1.8e6]}
          deviation_hz: {between: [0.3e6, 0.5e6]}
          bt: {one_of: [0.5, 1, null]}
          code_chips: {one_of: [11, 15, 1]}
          preamble_bits: 8
        duration_s: {between: [1.45e-3, 1.75e-3]}
