# Sourced (ns-3's Wi-Fi model): modulation, packet lengths, gaps, beacon period.
# Assumed: the traffic, the channels, Barker spreading at every data rate.
family: wifi
kind: ambient
description: 802.11b with acknowledgements and beacons
partly_seen: true
prevalence: 0.2
channels:
  - {first_hz: 2412e6, step_hz: 5e6, count: 13}
rhythms:
  - idle_s: [0.1e-3, 20e-3]
    chance: [0.05, 0.8]
    packets:
      - modulation: &dsss
          type: dsss
          chip_rate: 11e6
          code: [1, -1, 1, 1, -1, 1, 1, 1, -1, -1, -1]
        duration_s: [0.3e-3, 4e-3]
      - modulation: *dsss
        duration_s: 248e-6
        gap_s: 10e-6
        far_end: true
  - period_s: 102.4e-3
    packets:
      - modulation: *dsss
        duration_s: 2.4e-3
