# Sourced (DIY-Multiprotocol-TX-Module): modulation, burst length, period, channels, size of the
# reply.
# Assumed: the gap before the reply.
family: graupner_hott
kind: drone
description: Graupner HoTT
channels:
  - {first_hz: 2404e6, step_hz: 1.014e6, count: 75}
hopping: {every: 2}
rhythms:
  - period_s: 10e-3
    packets:
      - modulation: &fsk {type: fsk, baud: 250e3, deviation_hz: 62.5e3}
        duration_s: 3.7e-3
      - modulation: *fsk
        duration_s: 1.9e-3
        gap_s: {between: [0.5e-3, 2.8e-3]}
        far_end: true
