# Sourced (ns-3's spectrum model): band, duty, mains period.
# Assumed: the shape of the sweep.
family: microwave_oven
kind: ambient
description: Microwave oven on 60 Hz mains
partly_seen: true
prevalence: 0.05
channels:
  - {first_hz: 2446e6, step_hz: 1e6, count: 7}
rhythms:
  - period_s: 16.667e-3
    packets:
      - modulation:
          {type: sweep, bandwidth_hz: {one_of: [18e6, 12e6, 6e6]}, wobble: {one_of: [0.1, 0.3]}}
        duration_s: 8.333e-3
