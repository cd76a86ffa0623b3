id: dronewatch_gate
label: Gate
category: '[Dronewatch]/Parts'
flags: [python]

inputs:
- label: embeddings
  domain: stream
  dtype: byte

outputs:
- id: detections
  domain: message
  optional: true
- id: unknown
  domain: message
  optional: true

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.gate()

documentation: |-
  Names each emitter whose Mahalanobis distance to a known class is under the model's threshold, and calls the others unknown. Ambient traffic is left out. It uses the Encoder's model, and changes with it on the same frame.

  Input: the Encoder's embeddings.

  detections: a dictionary for every frame, with source, sample_start, sample_count, time, rate_hz, freq_hz, rows, columns, live and a list, detections. Each detection has label (nil if unknown), score (below 1 is accepted), margin, freq_low_hz, freq_high_hz, snr_db and boxes.

  unknown: a PDU for each unknown emitter, for Discovery. Its bytes are the view. Its dictionary has the embedding, and the frame's and the detection's time, frequencies and SNR.

file_format: 1
