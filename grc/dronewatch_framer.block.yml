id: dronewatch_framer
label: Framer
category: '[Dronewatch]/Parts'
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
- id: settle_time
  label: Settling Time (s)
  dtype: real
  default: 0.005
  hide: part

inputs:
- label: in
  domain: stream
  dtype: complex

outputs:
- label: frames
  domain: stream
  dtype: float

asserts:
- ${ samp_rate > 0 }
- ${ center_freq >= 0 }
- ${ settle_time >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.framer(${samp_rate}, ${center_freq}, ${model}, ${settle_time})
  callbacks:
  - set_center_freq(${center_freq})

documentation: |-
  Cuts samples into spectrogram frames of the model's size. No frame spans an overflow or a retune.

  Input: complex samples at the model's rate.

  Output: a tagged stream with a packet for each frame, row after row, in dB above the frame's noise. The tag packet_len gives its length, and the tag frame its rows, columns, time, frequency and sample range.

  Sample Rate, Centre Frequency: in Hz, used until the source's rx_rate and rx_freq tags say otherwise. The rate must be the model's.

  Model: a model's or a site's folder. Empty means the starter model, which is for 20 MS/s.

  Settling Time: how much is dropped after a retune.

file_format: 1
