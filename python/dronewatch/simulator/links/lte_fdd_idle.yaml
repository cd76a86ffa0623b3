# Compared with real captures: the pilots, the sync signal and the users' blocks.
# Assumed: the load, and the channels within the usual bands.
family: lte
kind: ambient
description: An LTE FDD downlink, 10 MHz, nearly idle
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
          carriers: 600
          spacing_hz: 15e3
          load: 0.1
        duration_s: 40e-3
