# Made up: no real link is like this. It serves as an unknown that no model was trained on.
family: generic_ofdm
kind: drone
description: A made-up 4 MHz OFDM link with one long and one short burst a period
channels:
  - {first_hz: 2405e6, step_hz: 2e6, count: 36}
  - {first_hz: 5730e6, step_hz: 2e6, count: 56}
rhythms:
  - period_s: 16e-3
    packets:
      - modulation: &ofdm {type: ofdm, carriers: 128, spacing_hz: 31.25e3, prefix: 0.125}
        duration_s: 6e-3
      - modulation: *ofdm
        duration_s: 1e-3
        gap_s: 3e-3
