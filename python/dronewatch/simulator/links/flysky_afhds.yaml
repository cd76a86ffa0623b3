# Sourced (DIY-Multiprotocol-TX-Module): period, size of the hop set. From published spectrograms
# (Glüge et al.): a Turnigy's bursts of 1.35 ms by 0.75 MHz.
# Assumed: that a Turnigy sends this protocol, the modulation, the shorter bursts, the channel grid.
family: flysky
kind: drone
description: FlySky AFHDS
channels:
  - {first_hz: 2400.5e6, step_hz: 0.5e6, count: 164}
hopping: {channels: 16}
rhythms:
  - period_s: [1.49e-3, 1.53e-3]
    packets:
      - modulation:
          type: fsk
          baud: {one_of: [500e3, 500e3, 250e3]}
          deviation_hz: {between: [125e3, 250e3]}
          bt: {one_of: [null, 1, 0.5]}
        duration_s: {one_of: [{between: [0.4e-3, 0.8e-3]}, {between: [1.25e-3, 1.4e-3]}]}
