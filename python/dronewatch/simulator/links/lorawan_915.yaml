# Assumed throughout, after the US915 channel plan. Not compared with a recording.
family: lorawan
kind: ambient
description: LoRaWAN uplinks at SF7 and SF9, and answers of 500 kHz
hopping: {order: random}
channels:
  - {first_hz: 902.3e6, step_hz: 200e3, count: 64}
rhythms:
  - idle_s: [0.1, 3]
    packets:
      - modulation: {type: lora, bandwidth_hz: 125e3, spreading_factor: 7}
        duration_s: [46e-3, 0.1]
  - idle_s: [0.5, 10]
    packets:
      - modulation: {type: lora, bandwidth_hz: 125e3, spreading_factor: 9}
        duration_s: [0.165, 0.2]
  - idle_s: [0.5, 10]
    packets:
      - modulation: {type: lora, bandwidth_hz: 500e3, spreading_factor: 7}
        duration_s: [10e-3, 25e-3]
        shift_hz: 12e6
