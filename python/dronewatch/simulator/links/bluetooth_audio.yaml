# Sourced (public descriptions of the standard): bit rate, slots, channels.
# Assumed: the deviation, the traffic, GFSK payloads, no channels avoided.
family: bluetooth
kind: ambient
description: Bluetooth classic, five-slot packets with short replies
prevalence: 0.3
channels:
  - {first_hz: 2402e6, step_hz: 1e6, count: 79}
hopping: {order: random}
rhythms:
  - period_s: 3.75e-3
    chance: [0.2, 0.9]
    packets:
      - modulation: &fsk {type: fsk, baud: 1e6, deviation_hz: 160e3, bt: 0.5, preamble_bits: 4}
        duration_s: 2.87e-3
      - modulation: *fsk
        duration_s: 126e-6
        gap_s: 255e-6
        far_end: true
