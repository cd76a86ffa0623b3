id: dronewatch_tracker
label: Tracker
category: '[Dronewatch]/Parts'
flags: [python]

parameters:
- id: gone_after
  label: Gone After (s)
  dtype: real
  default: 3
- id: ignore
  label: Ignored Bands
  dtype: string
  default: ''
- id: min_snr
  label: Minimum SNR
  dtype: real
  default: 0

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
  make: dronewatch.tracker(${gone_after}, ${ignore}, ${min_snr})

documentation: |-
  Gathers evidence across frames, so that a link is one event and a stray detection is none.

  detections: the Gate's port of that name.

  events: a dictionary when a link appears, every 5 s while it stays, and when it is gone. It has event, id, label (nil if unknown), source, time, first_time, last_time, freq_low_hz, freq_high_hz, snr_db, frames, live and the sensor's state.

  Gone After: how long a link must be silent to be gone, in seconds of signal with its band in view and no fault in the sensor.

  Ignored Bands, Minimum SNR: what lies mostly in these bands, such as 2400-2420MHz, or under these dB, raises no event.

file_format: 1
