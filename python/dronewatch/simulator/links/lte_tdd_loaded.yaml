# Compared with real captures: the pilots, the sync signal and the users' blocks.
# So is the downlink's share of each 5 ms. Assumed: the load and the channels. No phone answers.
family: lte
kind: ambient
description: An LTE TDD downlink, 20 MHz, busy
partly_seen: true
channels:
  - {first_hz: 1890e6, step_hz: 10e6, count: 3}
  - {first_hz: 2310e6, step_hz: 10e6, count: 9}
  - {first_hz: 2506e6, step_hz: 20e6, count: 9}
rhythms:
  - period_s: 5e-3
    packets:
      - modulation:
          type: cellular
          carriers: 1200
          spacing_hz: 15e3
          load: 0.8
        duration_s: 3.7e-3
