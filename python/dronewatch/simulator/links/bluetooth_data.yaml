# Sourced (public descriptions of the standard): bit rate, slots, channels, GFSK or PSK payloads.
# Assumed: the deviation, the traffic, how full the packets are, which channels are avoided.
family: bluetooth
kind: ambient
description: Bluetooth classic, one-slot packets both ways
prevalence: 0.3
channels:
  - {first_hz: 2402e6, step_hz: 1e6, count: 79}
hopping: {order: random, channels: {one_of: [null, {between: [20, 79]}]}}
rhythms:
  - one_of:
      - period_s: 1.25e-3
        chance: [0.08, 0.8]
        packets: &packets
          - modulation: &payload
              one_of:
                - type: fsk
                  baud: 1e6
                  deviation_hz: {one_of: [160e3, 140e3, 175e3]}
                  bt: 0.5
                  preamble_bits: 4
                - {type: psk, baud: 1e6, phases: 4, header_bits: 126}
            duration_s: {one_of: [366e-6, [126e-6, 400e-6], {between: [126e-6, 400e-6]}]}
          - modulation: *payload
            at_s: 625e-6
            duration_s: {one_of: [126e-6, 366e-6, [126e-6, 400e-6]]}
            far_end: true
      - period_s: {one_of: [3.75e-3, 7.5e-3, 11.25e-3]}  # a voice call, or a mouse
        packets: *packets
