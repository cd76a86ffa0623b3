# Made up: no real link is like this. It serves as an unknown that no model was trained on.
family: generic_ladder
kind: drone
description: A made-up OFDM hopper that climbs through the band in small steps
channels:
  - {first_hz: 2402e6, step_hz: 1.25e6, count: 63}
hopping: {order: rising}
rhythms:
  - period_s: 1.2e-3
    packets:
      - modulation: {type: ofdm, carriers: 48, spacing_hz: 50e3, prefix: 0.25}
        duration_s: 1e-3
