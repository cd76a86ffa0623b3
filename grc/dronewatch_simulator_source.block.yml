id: dronewatch_simulator_source
label: Simulated Air
category: '[Dronewatch]'
flags: [python]

parameters:
- id: links
  label: Links
  dtype: string
  default: ocusync_video_10mhz
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: 20e6
- id: center_freq
  label: Centre Frequency
  dtype: real
  default: 2.44e9
- id: duration
  label: Duration (s)
  dtype: real
  default: 0
- id: clutter
  label: Ambient Traffic
  dtype: bool
  default: 'False'
- id: seed
  label: Seed
  dtype: int
  default: 0
  hide: part

outputs:
- label: out
  domain: stream
  dtype: complex

asserts:
- ${ 100e3 <= samp_rate <= 500e6 }
- ${ center_freq > 0 }
- ${ duration >= 0 }
- ${ seed >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.simulator_source(${links}, ${samp_rate}, ${center_freq}, ${duration}, ${clutter}, ${seed})

documentation: |-
  Simulates drone links as a receiver would sample them, as fast as the flowgraph takes them.

  Output: complex samples, with rx_time, rx_rate and rx_freq tags.

  Links: names with spaces between, each with any of snr (dB), start and stop (s), as in: droneid elrs_2g4_500hz:snr=15:start=2. `dronewatch simulate --list` shows the names.

  Sample Rate, Centre Frequency: in Hz. Links hop over their whole band, and only this slice is heard.

  Duration: 0 never ends.

  Ambient Traffic: adds a random mix of Wi-Fi, Bluetooth and the like.

  Seed: the same seed gives the same samples.

file_format: 1
