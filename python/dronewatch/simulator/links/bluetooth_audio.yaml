# Sourced (public descriptions of the standard): bit rate, slots, channels, GFSK or PSK payloads.
# Assumed: the deviation, the traffic, how full the packets are, which channels are avoided.
family: bluetooth
kind: ambient
description: Bluetooth classic, packets of three or five slots with short replies
prevalence: 0.3
channels:
  - {first_hz: 2402e6, step_hz: 1e6, count: 79}
hopping: {order: random, channels: {one_of: [null, {between: [20, 79]}]}}
rhythms:
  - one_of:
      - period_s: 3.75e-3
        chance: [0.15, 0.9]
        packets:
          - modulation: &payload
              one_of:
                - &fsk
                  type: fsk
                  baud: 1e6
                  deviation_hz: {one_of: [160e3, 140e3, 175e3]}
                  bt: 0.5
                  preamble_bits: 4
                - {type: psk, baud: 1e6, phases: 4, header_bits: 126}
                - {type: psk, baud: 1e6, phases: 8, header_bits: 126}
            duration_s: {one_of: [2.87e-3, {between: [1.7e-3, 2.87e-3]}, [1.7e-3, 2.87e-3]]}
          - &reply {modulation: *fsk, at_s: 3.125e-3, duration_s: 126e-6, far_end: true}
      - period_s: 2.5e-3
        chance: [0.15, 0.9]
        packets:
          - modulation: *payload
            duration_s: {one_of: [1.62e-3, {between: [0.6e-3, 1.62e-3]}, [0.4e-3, 1.62e-3]]}
          - {<<: *reply, at_s: 1.875e-3}
