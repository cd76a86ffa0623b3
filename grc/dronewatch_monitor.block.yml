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
- id: sensor_name
  label: Sensor Name
  dtype: string
  default: ''
  hide: part
- id: live
  label: Live
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
- id: input_type
  label: Input Type
  dtype: enum
  default: fc32
  options: [fc32, sc16, power]
  option_labels: [Complex float32, Complex int16, Power vectors]
  option_attributes:
    dtype: [complex, sc16, float]
  hide: part
- id: fft_size
  label: FFT Size
  dtype: int
  default: 256
  hide: ${ 'none' if input_type == 'power' else 'all' }
- id: settle_time
  label: Settling Time (s)
  dtype: real
  default: 0.005
  hide: part
- id: ignore
  label: Ignored Bands
  dtype: string
  default: ''
  category: Events
  hide: part
- id: min_snr
  label: Minimum SNR
  dtype: real
  default: 0
  category: Events
  hide: part
- id: snapshots
  label: Snapshot Folder
  dtype: dir_select
  default: ''
  category: Events
  hide: part
- id: snapshot_mb
  label: Snapshot Cap
  dtype: real
  default: 1000
  category: Events
  hide: part
- id: history_days
  label: History Days
  dtype: raw
  default: None
  category: Events
  hide: part
- id: history_mb
  label: History MB
  dtype: raw
  default: None
  category: Events
  hide: part
- id: min_size
  label: Smallest New Class
  dtype: int
  default: 10
  category: Learning
  hide: part
- id: tune_seconds
  label: Fine-tuning Budget (s)
  dtype: real
  default: 30
  category: Learning
  hide: part
- id: share
  label: Broker URL
  dtype: string
  default: ''
  category: Hub
  hide: part
- id: password_file
  label: Password File
  dtype: file_open
  default: ''
  category: Hub
  hide: part
- id: ca_file
  label: CA File
  dtype: file_open
  default: ''
  category: Hub
  hide: part
- id: cert_file
  label: Client Certificate
  dtype: file_open
  default: ''
  category: Hub
  hide: part
- id: provider
  label: Provider
  dtype: string
  default: cpu
  hide: part

inputs:
- label: in
  domain: stream
  dtype: ${ input_type.dtype }
  vlen: ${ fft_size if input_type == 'power' else 1 }

outputs:
- id: detections
  domain: message
  optional: true
- id: events
  domain: message
  optional: true
- id: status
  domain: message
  optional: true
- id: pictures
  domain: message
  optional: true
- id: unknown
  domain: message
  optional: true

asserts:
- ${ samp_rate > 0 }
- ${ center_freq >= 0 }
- ${ min_size >= 2 }

templates:
  imports: from gnuradio import dronewatch
  make: |-
    dronewatch.monitor(${samp_rate}, ${center_freq}, ${model}, ${site},
        live=${live}, input_type="${input_type}", fft_size=${fft_size}, settle_time=${settle_time},
        ignore=${ignore}, min_snr=${min_snr}, snapshots=${snapshots}, snapshot_mb=${snapshot_mb},
        min_size=${min_size}, tune_seconds=${tune_seconds}, provider=${provider},
        name=${sensor_name}, history_days=${history_days}, history_mb=${history_mb},
        share=${share}, password_file=${password_file}, ca_file=${ca_file}, cert_file=${cert_file})
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Names the drone links in a stream of samples, and calls the rest unknown. Given a site, it also groups the unknowns into new types and learns them while it runs. This is all of the parts in one block.

  Input: complex samples, or power vectors.

  detections: a dictionary for every frame, with source, sample_start, sample_count, time, rate_hz, freq_hz, rows, columns, live, fault (nil if the sensor can hear), floor_rise_db, a list of candidates for the tracker, and a list, detections. Each detection has label (nil if unknown), score (below 1 is accepted), margin, freq_low_hz, freq_high_hz, snr_db and boxes.

  events: a dictionary when a link appears, every 5 s while it stays, and when it is gone. It has event, id, label (nil if unknown), source, time, first_time, last_time, freq_low_hz, freq_high_hz, snr_db, peak_snr_db, levels, frames, friendly, live, sensor and the sensor's state.

  status: a dictionary each second, and at once when the state changes. It has state (listening, stopped, or a fault such as stalled, clipping or jammed), sensor, source, live, time, rate_hz, load, frames, drops, overflows, clipping, model_version and freq_hz.

  pictures: each frame as a PDU of bytes, for the Display.

  unknown: a PDU for each unknown emitter, with its view and its embedding. A site is given them whether or not this is connected.

  Sample Rate, Centre Frequency: in Hz, used until the source's rx_rate and rx_freq tags say otherwise. Tags are corrected for resamplers and translating filters on the way. Both can be changed while it runs.

  Model: a model's or a site's folder. Empty means the starter model, which is for 2 MS/s and up.

  Site: the folder that keeps the history and learns new links, made if it is missing. Empty means neither. `dronewatch console SITE` shows it in a browser.

  Sensor Name: is in each event and status. Empty means the computer's name.

  History Days, History MB: older events leave the site's history, and over that size its oldest pictures and events do.

  Live: choose Yes after a radio. Times are then UTC, and whole frames are dropped and counted while the chain is behind. With No, the source waits, as a file should.

  Input Type, FFT Size: complex samples, or the squared magnitudes of an FFT that you already have: Hann window, shifted, no overlap, not averaged, not in dB. For the starter model its size is 256 for each 20 MS/s.

  Settling Time: how much is dropped after a retune.

  Ignored Bands, Minimum SNR: what lies mostly in these bands, such as 2400-2420MHz, or under these dB, raises no event.

  Snapshot Folder, Snapshot Cap: where the I/Q of each event's first frame is kept, as SigMF, and how many MB of it. Empty means none.

  Smallest New Class: the fewest frames that can make a class.

  Fine-tuning Budget: the CPU time that fine-tuning may take after each discovery, if PyTorch is installed. 0 turns it off.

  Broker URL: joins the site to the hub at this broker, such as mqtts://roof@host/dronewatch. The sensor sends its events, health and unknowns, never its I/Q, and takes up the hub's models. Empty means that it learns by itself.

  Password File, CA File, Client Certificate: for that broker, as in the MQTT Sink.

  Provider: where onnxruntime runs, such as cpu or cuda. One that is missing is an error.

file_format: 1
