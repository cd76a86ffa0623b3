id: dronewatch_separator
label: Separator
category: '[Dronewatch]/Parts'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: dir_select
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: provider
  label: Provider
  dtype: string
  default: cpu
  hide: part

inputs:
- label: frames
  domain: stream
  dtype: float

outputs:
- label: emitters
  domain: stream
  dtype: byte

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.separator(${model}, ${provider})

documentation: |-
  Finds the bursts in each frame and groups them by sender, so that a controller is judged apart from the Wi-Fi around it.

  Input: the Framer's frames.

  Output: a tagged stream with a packet for each frame, holding each emitter's view, SNR and burst boxes.

  Model: a model's or a site's folder. Empty means the starter model, which is for 2 MS/s and up. Give the Framer the same.

  Provider: where onnxruntime runs, such as cpu or cuda. One that is missing is an error.

file_format: 1
