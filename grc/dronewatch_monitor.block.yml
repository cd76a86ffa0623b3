id: dronewatch_monitor
label: Drone Monitor
category: '[Dronewatch]'
flags: [python]

parameters:
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: 20e6
- id: center_freq
  label: Centre Frequency
  dtype: real
  default: 2.44e9
- id: model
  label: Model
  dtype: dir_select
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: site
  label: Site
  dtype: dir_select
  default: ''
- id: min_size
  label: Smallest New Class
  dtype: int
  default: 10
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex

outputs:
- id: detections
  domain: message
  optional: true
- id: events
  domain: message
  optional: true

asserts:
- ${ samp_rate > 0 }
- ${ center_freq >= 0 }
- ${ min_size >= 2 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.monitor(${samp_rate}, ${center_freq}, ${model}, ${site}, ${min_size})
  callbacks:
  - set_center_freq(${center_freq})

documentation: |-
  Names the drone links in a stream of samples, and calls the rest unknown. Given a site, it also groups the unknowns into new types and learns them while it runs. This is all of the parts in one block.

  Input: complex samples at the model's rate.

  detections: a dictionary for every frame, with source, sample_start, sample_count, time, rate_hz, freq_hz and a list, detections. Each detection has label (nil if unknown), score (below 1 is accepted), freq_low_hz, freq_high_hz, snr_db and boxes.

  events: a dictionary when a link appears, every 5 s while it stays, and when it is gone. It has event, id, label (nil if unknown), source, time, first_time, last_time, freq_low_hz, freq_high_hz, snr_db and frames.

  Sample Rate, Centre Frequency: in Hz, used until the source's rx_rate and rx_freq tags say otherwise. The rate must be the model's.

  Model: a model's or a site's folder. Empty means the starter model, which is for 20 MS/s.

  Site: the folder to learn into, made if it is missing. Empty means that nothing is learned.

  Smallest New Class: the fewest frames that can make a class.

file_format: 1
