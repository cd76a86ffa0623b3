# At second hand (Cambium PMP 450): spacing, prefix, width, frame.
# Assumed: the shares of the downlink and the uplink, the narrower modes, and the channels.
family: fixed_wireless
kind: ambient
description: A point-to-multipoint sector, 5 to 20 MHz
partly_seen: true
channels:
  - {first_hz: 5735e6, step_hz: 5e6, count: 22}
rhythms:
  - period_s: 2.5e-3
    packets:
      - modulation: &ofdm
          {type: ofdm, carriers: {one_of: [422, 422, 212, 106]}, spacing_hz: 43.75e3, prefix: 0.0625}
        duration_s: {one_of: [[0.15e-3, 1.7e-3], {between: [0.15e-3, 1.7e-3]}]}
      - modulation: *ofdm
        duration_s: [0.05e-3, 0.5e-3]
        at_s: 1.85e-3
        far_end: true
