id: dronewatch_json_sink
label: JSON Lines Sink
category: '[Dronewatch]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
  default: ''
- id: readable
  label: Readable
  dtype: bool
  default: 'False'
  hide: part
- id: max_mb
  label: Cap in MB
  dtype: real
  default: '0'
  hide: part

inputs:
- id: in
  domain: message

asserts:
- ${ max_mb >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.json_sink(${path}, ${readable}, ${max_mb})

documentation: |-
  Writes each message as one line of JSON.

  in: detections, events or status, or several of them. A slow reader holds a recording back. With a radio, the latest 1000 lines wait and older ones are dropped.

  File: added to, never overwritten, and made again if it is moved away. Empty means standard output.

  Readable: short lines for people instead of JSON.

  Cap in MB: at half this size the file becomes FILE.old, in the place of the last one. 0 keeps everything.

file_format: 1
