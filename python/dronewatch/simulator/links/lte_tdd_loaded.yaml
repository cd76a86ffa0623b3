# Compared with real captures: the pilots, the sync signal, the users' blocks, other cells.
# So is the downlink's share of each 5 ms. Assumed: the load and the channels. No phone answers.
family: lte
kind: ambient
description: An LTE TDD downlink, busy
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
          carriers: {one_of: [1200, 900, 600]}
          spacing_hz: 15e3
          load: {between: [0.4, 1.0]}
          boost_db: {between: [2.0, 12.0]}
          neighbours_db: {one_of: [null, {between: [-20.0, -3.0]}]}
        duration_s: {one_of: [3.7e-3, 2.2e-3, 3.85e-3]}
