# Sourced (proto17/dji_droneid, RUB-SysSec/DroneSecurity): carriers, pilots, burst length, period,
# channels.
# Assumed: all prefixes are short, the missing symbol is the first, and it stays on one channel (a
# real one moves after about 20 bursts).
family: droneid
kind: drone
description: DJI DroneID, 8 symbols, as older aircraft send it
channels:
  - {first_hz: 2399.5e6, step_hz: 15e6, count: 5}
  - {first_hz: 5756.5e6, step_hz: 20e6, count: 3}
rhythms:
  - period_s: 0.6
    packets:
      - modulation:
          type: ofdm
          carriers: 600
          spacing_hz: 15e3
          prefix: 0.0703
          zadoff_chu: [[3, 600], [5, 147]]
        duration_s: 572e-6
