# The timing and the traffic are those of wifi_n_40mhz. Assumed: the channels.
family: wifi
kind: ambient
description: 802.11ac, 80 MHz, with beacons in its lowest quarter
partly_seen: true
channels: [5210e6, 5290e6, 5530e6, 5610e6, 5690e6, 5775e6]
rhythms:
  - idle_s: {one_of: [[50e-6, 15e-3], [50e-6, 15e-3], [40e-6, 1e-3]]}
    repeats: [1, 3]
    chance: [0.08, 0.9]
    packets:
      - modulation: &ofdm
          {type: ofdm, carriers: 244, spacing_hz: 312.5e3, prefix: 0.25, training_symbols: 2}
        duration_s: {one_of: [[60e-6, 4e-3], [40e-6, 0.3e-3], [1e-3, 4e-3]]}
        gap_s: {between: [30e-6, 150e-6]}
      - modulation: *ofdm
        duration_s: 32e-6
        gap_s: 16e-6
        far_end: true
  - period_s: 102.4e-3
    packets:
      - modulation: {type: ofdm, carriers: 52, spacing_hz: 312.5e3, prefix: 0.25, training_symbols: 2}
        duration_s: 0.45e-3
        shift_hz: -30e6
