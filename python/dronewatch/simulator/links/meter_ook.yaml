# Compared with a real capture: the keying and the packet's length.
# Assumed: the channels, longer packets, and the traffic, which is that of a street of meters.
family: meter
kind: ambient
description: Utility meters that key a carrier on and off
hopping: {order: random}
channels:
  - {first_hz: 910.2e6, step_hz: 196.6e3, count: 50}
rhythms:
  - idle_s: [0.2e-3, 30e-3]
    far_end_every: 2
    packets:
      - modulation: {type: ook, chip_rate: 32768}
        duration_s: {one_of: [5.86e-3, 5.86e-3, 7.8e-3, [5.86e-3, 22e-3]]}
