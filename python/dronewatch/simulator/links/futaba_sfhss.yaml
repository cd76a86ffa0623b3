# Sourced (DIY-Multiprotocol-TX-Module): modulation, burst lengths and spacing, period, channels.
# Assumed: the hop order.
family: futaba_sfhss
kind: drone
description: Futaba S-FHSS
channels:
  - {first_hz: 2404e6, step_hz: 1.5e6, count: 30}
hopping: {every: 2}
rhythms:
  - period_s: 6.8e-3
    packets:
      - modulation: &fsk {type: fsk, baud: 128.1e3, deviation_hz: 38.1e3}
        duration_s: 1.44e-3
      - modulation: *fsk
        duration_s: 1.44e-3
        gap_s: 0.185e-3
