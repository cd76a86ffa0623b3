# Assumed throughout, after the usual numerology. Not compared with a recording.
family: nr
kind: ambient
description: A 5G FDD downlink, 10 MHz, with little but its sync signal
partly_seen: true
channels:
  - {first_hz: 763e6, step_hz: 11e6, count: 6}
  - {first_hz: 930e6, step_hz: 5e6, count: 6}
  - {first_hz: 1815e6, step_hz: 5e6, count: 12}
  - {first_hz: 2120e6, step_hz: 10e6, count: 5}
  - {first_hz: 2630e6, step_hz: 10e6, count: 6}
rhythms:
  - period_s: 40e-3
    packets:
      - modulation:
          type: cellular
          carriers: 624
          spacing_hz: 15e3
          load: {between: [0.03, 0.4]}
          pilots: false
          sync_carriers: 240
          sync_every: 20
        duration_s: 40e-3
