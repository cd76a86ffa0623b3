# Assumed throughout: a leaking oscillator, a beacon or a motion sensor.
family: carrier
kind: ambient
description: A bare carrier that wanders a little
channels:
  - {first_hz: 433.1e6, step_hz: 0.13e6, count: 13}
  - {first_hz: 863.1e6, step_hz: 0.37e6, count: 176}
  - {first_hz: 2400.3e6, step_hz: 0.37e6, count: 224}
  - {first_hz: 5645.3e6, step_hz: 0.37e6, count: 756}
rhythms:
  - period_s: 50e-3
    packets:
      - modulation: {type: sweep, bandwidth_hz: {between: [1e3, 30e3]}}
        duration_s: 50e-3
