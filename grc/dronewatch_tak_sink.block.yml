id: dronewatch_tak_sink
label: TAK Sink
category: '[Dronewatch]'
flags: [python]

parameters:
- id: url
  label: URL
  dtype: string
  default: ''
- id: position
  label: Sensor Position
  dtype: string
  default: ''
- id: ca_file
  label: CA File
  dtype: file_open
  default: ''
  hide: part
- id: cert_file
  label: Client Certificate
  dtype: file_open
  default: ''
  hide: part
- id: server_name
  label: Server Name
  dtype: string
  default: ''
  hide: part
- id: ttl
  label: Multicast TTL
  dtype: int
  default: '64'
  hide: part
- id: interface
  label: Multicast Interface
  dtype: string
  default: ''
  hide: part

inputs:
- id: in
  domain: message

asserts:
- ${ len(url) > 0 }
- ${ len(position) > 0 }

templates:
  imports: from gnuradio import dronewatch
  make: dronewatch.tak_sink(${url}, ${position}, ${ca_file}, ${cert_file}, ${server_name}, ${ttl}, ${interface})

documentation: |-
  Sends each event as a Cursor-on-Target marker at the sensor, since the transmitter's position is not known. The marker goes stale when the link is gone, or the flowgraph stops.

  in: events. Connect status too, for a marker that shows the sensor's own state.

  URL: udp://HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT. For TCP straight to an ATAK device, atak://HOST.

  Sensor Position: LAT,LON in decimal degrees, or LAT,LON,HEIGHT with metres above the WGS-84 ellipsoid. Required.

  CA File: the authority to trust instead of the system's, in PEM form. The server's certificate and name are always checked.

  Client Certificate: one PEM file with a certificate and its unencrypted key, if the server asks for one.

  Server Name: the name in the server's certificate, such as takserver, if that is not the URL's host.

  Multicast TTL: how many routers a datagram to a group may pass.

  Multicast Interface: its name or its IPv4 address. If empty, the routing table chooses.

file_format: 1
