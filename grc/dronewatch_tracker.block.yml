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
- id: sensor_name
  label: Sensor Name
  dtype: string
  default: ''
  hide: part
- id: site
  label: Site
  dtype: dir_select
  default: ''
- id: history_days
  label: History Days
  dtype: raw
  default: None
  hide: ${ 'part' if site else 'all' }
- id: history_mb
  label: History MB
  dtype: raw
  default: None
  hide: ${ 'part' if site else 'all' }

inputs:
- id: detections
  domain: message
- id: status
  domain: message
  optional: true

outputs:
- id: events
  domain: message
  optional: true

asserts:
- ${ gone_after > 0 }

templates:
  imports: from gnuradio import dronewatch
  make: |-
    dronewatch.tracker(${gone_after}, ${ignore}, ${min_snr}, ${sensor_name}, ${site},
        history_days=${history_days}, history_mb=${history_mb})

documentation: |-
  Gathers evidence across frames, so that a link is one event and a stray detection is none.

  detections: the Gate's port of that name.

  status: the Framer's, so that the history also has the sensor's states.

  events: a dictionary when a link appears, every 5 s while it stays, and when it is gone. It has event, id, label (nil if unknown), source, time, first_time, last_time, freq_low_hz, freq_high_hz, snr_db, peak_snr_db, levels, frames, friendly, live, sensor and the sensor's state.

  Gone After: how long a link must be silent to be gone, in seconds of signal with its band in view and no fault in the sensor.

  Ignored Bands, Minimum SNR: what lies mostly in these bands, such as 2400-2420MHz, or under these dB, raises no event.

  Sensor Name: is in each event. Empty means the computer's name.

  Site, History Days, History MB: each event is kept in this site's history, for so many days and within so many MB. Only the Drone Monitor keeps pictures too.

file_format: 1
