# Assumed throughout, after the usual numerology. Not compared with a recording.
family: nr
kind: ambient
description: A 5G TDD downlink, 40 MHz, busy
partly_seen: true
channels:
  - {first_hz: 2546e6, step_hz: 20e6, count: 5}
  - {first_hz: 3450e6, step_hz: 20e6, count: 16}
rhythms:
  - period_s: 2.5e-3
    packets:
      - modulation:
          type: cellular
          carriers: 1272
          spacing_hz: 30e3
          load: {between: [0.2, 1.0]}
          pilots: false
          sync_carriers: 240
          sync_every: 40
        duration_s: 1.85e-3
