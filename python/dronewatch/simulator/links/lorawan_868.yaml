# Sourced (the EU868 channel plan): modulation, packet length, channels.
# Assumed: the traffic.
family: lorawan
kind: ambient
description: LoRaWAN uplinks at SF7, from several devices
prevalence: 0.5
channels: [868.1e6, 868.3e6, 868.5e6]
hopping: {order: random}
rhythms:
  - idle_s: [0.2, 5]
    packets:
      - modulation: {type: lora, bandwidth_hz: 125e3, spreading_factor: 7, preamble_symbols: 8}
        duration_s: 57e-3
