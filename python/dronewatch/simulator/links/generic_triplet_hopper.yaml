# Made up: no real link is like this. It serves as an unknown that no model was trained on.
family: generic_triplet
kind: drone
description: A made-up hopper that sends three short, wide FSK packets on each channel
channels:
  - {first_hz: 2432.5e6, step_hz: 2.5e6, count: 7}
hopping: {every: 3}
rhythms:
  - period_s: 7.5e-3
    repeats: 3
    packets:
      - modulation: {type: fsk, baud: 400e3, deviation_hz: 700e3}
        duration_s: 0.5e-3
        gap_s: 0.35e-3
