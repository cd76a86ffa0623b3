id: dronewatch_encoder
label: Encoder
category: '[Dronewatch]/Parts'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: dir_select
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: site
  label: Site
  dtype: dir_select
  default: ''
- id: provider
  label: Provider
  dtype: string
  default: cpu
  hide: part

inputs:
- label: emitters
  domain: stream
  dtype: byte

outputs:
- label: embeddings
  domain: stream
  dtype: byte

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.encoder(${model}, ${site}, ${provider})

documentation: |-
  Turns each emitter's view into an embedding, with onnxruntime on one thread.

  Input: the Separator's emitters.

  Output: the same packets, with the embeddings and the name of the model that made them.

  Model: a model's or a site's folder. Empty means the starter model, which is for 2 MS/s and up. Give the Framer and the Separator the same.

  Site: the folder that Discovery learns into. Each new model there takes over at the next frame.

  Provider: where onnxruntime runs, such as cpu or cuda. One that is missing is an error.

file_format: 1
