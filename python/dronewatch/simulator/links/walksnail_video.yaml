# Sourced (second-hand reports): spacing, prefix, carriers, frame period, channels.
# Assumed: the burst length.
family: walksnail
kind: drone
description: Walksnail Avatar digital video
channels: [5660e6, 5695e6, 5735e6, 5770e6, 5805e6, 5839e6, 5878e6, 5914e6]
rhythms:
  - period_s: 7.16e-3
    packets:
      - modulation: {type: ofdm, carriers: 1728, spacing_hz: 10937.5, prefix: 0.125}
        duration_s: {one_of: [6.2e-3, 5e-3, 6.8e-3]}
