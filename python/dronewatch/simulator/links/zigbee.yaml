# Sourced (ns-3's 802.15.4 model): chip rate, longest packet, turnaround, channels. The chip
# sequences are the standard's.
# Assumed: the traffic.
family: zigbee
kind: ambient
description: ZigBee with acknowledgements
prevalence: 0.15
channels:
  - {first_hz: 2405e6, step_hz: 5e6, count: 16}
rhythms:
  - idle_s: [5e-3, 200e-3]
    packets:
      - modulation: &oqpsk {type: oqpsk, chip_rate: 2e6}
        duration_s: [0.6e-3, 4.26e-3]
      - modulation: *oqpsk
        duration_s: 352e-6
        gap_s: 192e-6
        far_end: true
