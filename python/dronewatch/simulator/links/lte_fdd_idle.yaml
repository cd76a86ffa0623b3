# Compared with real captures: the pilots, the sync signal, the users' blocks, other cells.
# Assumed: the load, and the channels within the usual bands.
family: lte
kind: ambient
description: An LTE FDD downlink, nearly idle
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
          carriers: {one_of: [600, 300, 900, 1200]}
          spacing_hz: 15e3
          load: {between: [0.03, 0.3]}
          boost_db: {between: [2.0, 12.0]}
          neighbours_db: {one_of: [null, {between: [-20.0, -3.0]}]}
        duration_s: 40e-3
