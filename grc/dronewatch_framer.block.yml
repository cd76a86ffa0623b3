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
- id: sensor_name
  label: Sensor Name
  dtype: string
  default: ''
  hide: part

inputs:
- label: in
  domain: stream
  dtype: ${ input_type.dtype }
  vlen: ${ fft_size if input_type == 'power' else 1 }

outputs:
- label: frames
  domain: stream
  dtype: float
- id: status
  domain: message
  optional: true
- id: pictures
  domain: message
  optional: true

asserts:
- ${ samp_rate > 0 }
- ${ center_freq >= 0 }
- ${ settle_time >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: |-
    dronewatch.framer(${samp_rate}, ${center_freq}, ${model}, ${live}, "${input_type}", ${fft_size},
        ${settle_time}, name=${sensor_name})
  callbacks:
  - set_samp_rate(${samp_rate})
  - set_center_freq(${center_freq})

documentation: |-
  Cuts samples into spectrogram frames of the model's size. No frame spans an overflow or a retune.

  Input: complex samples, or power vectors.

  Output: a tagged stream with a packet for each frame, row after row, in dB above the frame's noise. The tag packet_len gives its length, and the tag frame its rows, columns, time, frequency and sample range.

  status: a dictionary each second, and at once when the state changes. It has state (listening, stopped, or a fault such as stalled, clipping or jammed), source, live, time, rate_hz, load, frames, drops, overflows, clipping, model_version and freq_hz.

  pictures: each frame as a PDU of bytes, for the Display.

  Sample Rate, Centre Frequency: in Hz, used until the source's rx_rate and rx_freq tags say otherwise. Tags are corrected for resamplers and translating filters on the way. Both can be changed while it runs.

  Model: a model's or a site's folder. Empty means the starter model, which is for 2 MS/s and up.

  Live: choose Yes after a radio. Times are then UTC, and whole frames are dropped and counted while the chain is behind. With No, the source waits, as a file should.

  Input Type, FFT Size: complex samples, or the squared magnitudes of an FFT that you already have: Hann window, shifted, no overlap, not averaged, not in dB. For the starter model its size is 256 for each 20 MS/s.

  Settling Time: how much is dropped after a retune.

  Sensor Name: is in each status. Empty means the computer's name.

file_format: 1
