id: dronewatch_scanner
label: Scanner
category: '[Dronewatch]'
flags: [python]

parameters:
- id: bands
  label: Bands
  dtype: string
  default: '2.4'
- id: samp_rate
  label: Sample Rate
  dtype: real
  default: 20e6
- id: driver
  label: Driver
  dtype: enum
  default: uhd
  options: [uhd, soapy]
  option_labels: [UHD, Soapy]
- id: lo_offset
  label: LO Offset
  dtype: real
  default: 0
  hide: ${ 'part' if driver == 'uhd' else 'all' }
- id: bandwidth
  label: Bandwidth
  dtype: real
  default: 0
  hide: part

inputs:
- id: detections
  domain: message

outputs:
- id: command
  domain: message

asserts:
- ${ samp_rate > 0 }
- ${ bandwidth >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.scanner(${bands}, ${samp_rate}, "${driver}", ${lo_offset}, ${bandwidth})

documentation: |-
  Steps a radio across bands that are wider than it is, and stays longer where something is heard. It moves on only when frames show that the radio has got there, so the source must send rx_freq tags, as UHD's does, and Soapy's from GNU Radio 3.10.5.

  detections: the Drone Monitor's or the Gate's port of that name.

  command: tuning commands, for the source's command or cmd port.

  Bands: any of 433, 868, 915, 1.2, 2.4, 5.3 and 5.8, or edges such as 2400-2440MHz, parted by commas.

  Sample Rate: the radio's, which sets the size of a step.

  Driver: which kind of source gets the commands.

  LO Offset: in Hz. A USRP forgets its own at each retune.

  Bandwidth: in Hz, the radio's analogue filter, or 0 to leave it out. One that is narrower than the sample rate makes the steps smaller. Give a HackRF's, because on GNU Radio 3.10.5 it would go back to its default at each retune.

file_format: 1
