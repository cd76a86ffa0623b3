id: dronewatch_discovery
label: Discovery
category: '[Dronewatch]/Parts'
flags: [python]

parameters:
- id: site
  label: Site
  dtype: dir_select
  default: site
- id: model
  label: Model
  dtype: dir_select
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: min_size
  label: Smallest New Class
  dtype: int
  default: 10
  hide: part
- id: tune_seconds
  label: Fine-tuning Budget (s)
  dtype: real
  default: 30
  hide: part

inputs:
- id: unknown
  domain: message

asserts:
- ${ len(site) > 0 }
- ${ min_size >= 2 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.discovery(${site}, ${model}, ${min_size}, ${tune_seconds})

documentation: |-
  Pools unknown emitters. When there are enough, a separate process clusters them and adds each cluster to the model as a class: new-1, new-2 and so on.

  unknown: the Gate's port of that name.

  Site: the folder to learn into, made if it is missing. Give the Encoder the same, so that it takes up each new model.

  Model: what a new site starts from. Empty means the starter model.

  Smallest New Class: the fewest frames that can make a class.

  Fine-tuning Budget: the CPU time that fine-tuning may take after each discovery, if PyTorch is installed. 0 turns it off.

file_format: 1
