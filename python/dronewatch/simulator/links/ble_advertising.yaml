# Sourced (public descriptions of the standard): modulation.
# Assumed: the three channels, the packet length, the interval.
family: ble
kind: ambient
description: Bluetooth Low Energy advertising
prevalence: 0.5
channels: [2402e6, 2426e6, 2480e6]
hopping: {order: rising}
rhythms:
  - idle_s: [20e-3, 200e-3]
    repeats: 3
    packets:
      - modulation: {type: fsk, baud: 1e6, deviation_hz: 250e3, bt: 0.5, preamble_bits: 8}
        duration_s: {one_of: [[0.2e-3, 0.376e-3], {between: [0.128e-3, 0.376e-3]}]}
        gap_s: {between: [0.1e-3, 1.5e-3]}
