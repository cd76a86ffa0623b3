# Made up: no real link is like this. It serves as an unknown that no model was trained on.
family: generic_chirp
kind: drone
description: A made-up hopper with slow chirps 3 MHz wide
channels:
  - {first_hz: 2433e6, step_hz: 3.5e6, count: 5}
hopping: {order: random}
rhythms:
  - period_s: 13e-3
    packets:
      - modulation: {type: lora, bandwidth_hz: 3e6, spreading_factor: 11, preamble_symbols: 2}
        duration_s: 5.5e-3
