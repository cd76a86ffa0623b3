# From published spectrograms (DroneRFa, Glüge et al.): period, burst length, width.
# Assumed: the modulation, the hop grids, that it sends in the video's pause.
# Too little is known to name it, so it serves as an unknown.
family: lightbridge_control
kind: drone
description: DJI Lightbridge uplink
channels:
  - {first_hz: 2404e6, step_hz: 2e6, count: 37}
  - {first_hz: 5728e6, step_hz: 2e6, count: 60}
hopping: {plans: true, channels: {between: [16, 37]}}
rhythms:
  - period_s: [13.7e-3, 14.3e-3]
    packets:
      - modulation:
          one_of:
            - {type: ofdm, carriers: 108, spacing_hz: 10937.5, prefix: 0.125}
            - {type: psk, baud: {between: [1e6, 1.3e6]}, roll_off: 0.15}
            - {type: fsk, baud: 0.5e6, deviation_hz: {between: [0.3e6, 0.45e6]}, bt: 0.5}
        at_s: 10.9e-3
        duration_s: {between: [1.9e-3, 2.3e-3]}
