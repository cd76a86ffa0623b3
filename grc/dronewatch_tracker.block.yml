id: dronewatch_tracker
label: Tracker
category: '[Dronewatch]/Parts'
flags: [python]

parameters:
- id: gone_after
  label: Gone After (s)
  dtype: real
  default: 3

inputs:
- id: detections
  domain: message

outputs:
- id: events
  domain: message
  optional: true

asserts:
- ${ gone_after > 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.tracker(${gone_after})

documentation: |-
  Gathers evidence across frames, so that a link is one event and a stray detection is none.

  detections: the Gate's port of that name.

  events: a dictionary when a link appears, every 5 s while it stays, and when it is gone. It has event, id, label (nil if unknown), source, time, first_time, last_time, freq_low_hz, freq_high_hz, snr_db and frames.

  Gone After: how long a link must be silent to be gone, in seconds of signal.

file_format: 1
