# Assumed throughout, after the preset LongFast. Not compared with a recording.
# A message is longer than a packet can be here, so it is sent in parts.
family: meshtastic
kind: ambient
description: Meshtastic messages at SF11
channels: [869.525e6, 906.875e6]
rhythms:
  - idle_s: [0.5, 20]
    packets:
      - modulation: {type: lora, bandwidth_hz: 250e3, spreading_factor: 11, preamble_symbols: 16}
        duration_s: 0.2
      - modulation: &data {type: lora, bandwidth_hz: 250e3, spreading_factor: 11, preamble_symbols: 0}
        duration_s: 0.2
      - modulation: *data
        duration_s: [0.02, 0.2]
