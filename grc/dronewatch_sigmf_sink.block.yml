id: dronewatch_sigmf_sink
label: SigMF Annotation Sink
category: '[Dronewatch]'
flags: [python]

parameters:
- id: out
  label: Output
  dtype: string
  default: ''
- id: recordings
  label: Recording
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
- id: format
  label: Format
  dtype: string
  default: ''
  hide: part

inputs:
- id: in
  domain: message

asserts:
- ${ len(out) > 0 }
- ${ len(recordings) > 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.sigmf_sink(${out}, ${recordings}, ${samp_rate}, ${center_freq}, ${format})

documentation: |-
  Writes a new SigMF recording whose annotations are the bursts, to view in inspectrum or IQEngine. Its samples are a link to the recording, or a converted copy.

  in: the detections of a recording. For a radio, use the Monitor's snapshots.

  Output: a folder, or a name that ends in .sigmf-meta. No file is ever replaced.

  Recording: the file that the flowgraph plays, named as in its source.

  Sample Rate, Centre Frequency, Format: what the recording does not say, as in the Recording Source. 0 or empty leaves it to the recording.

file_format: 1
