# From published spectrograms (Glüge et al.): burst length, width, side lobes, a multiple of the
# period.
# Assumed: spread MSK, the period itself, the hop grid.
# Too little is known to name it, so it serves as an unknown.
family: futaba_fasst
kind: drone
description: Futaba T14, with short bursts
channels:
  - {first_hz: 2405e6, step_hz: 2.048e6, count: 36}
hopping: {channels: {between: [15, 36]}}
rhythms:
  - period_s: {one_of: [6.3e-3, 12.6e-3]}
    packets:
      - modulation:
          type: fsk
          baud: 1.5e6
          deviation_hz: 0.375e6
          code_chips: {one_of: [11, 15, 1]}
          preamble_bits: 8
        duration_s: {between: [0.63e-3, 0.77e-3]}
