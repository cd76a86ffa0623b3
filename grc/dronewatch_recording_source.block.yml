id: dronewatch_recording_source
label: Recording Source
category: '[Dronewatch]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_open
  default: ''
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: 0
  hide: part
- id: center_freq
  label: Centre Frequency
  dtype: real
  default: 0
  hide: part
- id: sample_format
  label: Sample Type
  dtype: string
  default: ''
  options: ['', cf32, cs16, cs8, cu8]
  option_labels: [From the file, cf32, cs16, cs8, cu8]
  hide: part
- id: duration
  label: Duration (s)
  dtype: real
  default: 0
  hide: part

outputs:
- label: out
  domain: stream
  dtype: complex

asserts:
- ${ samp_rate >= 0 }
- ${ center_freq >= 0 }
- ${ duration >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.recording_source(${path}, ${samp_rate}, ${center_freq}, ${sample_format}, ${duration})

documentation: |-
  Plays a recording once, as fast as the flowgraph takes it: SigMF, I/Q WAV, a File Meta Sink's file, SDRangel's .sdriq, complex .npy, or headerless samples.

  Output: complex samples at full scale 1, with rx_time, rx_rate and rx_freq tags at the start of each capture. A clip that is shorter than a frame is padded with noise, if it feeds a framer or a monitor.

  File: the recording. For SigMF, either of its two files.

  Sample Rate, Centre Frequency, Sample Type: needed only where the file does not say. 0 means not given.

  Duration: how much to play. 0 means all.

file_format: 1
