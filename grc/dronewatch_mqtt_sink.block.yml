id: dronewatch_mqtt_sink
label: MQTT Sink
category: '[Dronewatch]'
flags: [python]

parameters:
- id: url
  label: URL
  dtype: string
  default: ''
- id: password_file
  label: Password File
  dtype: file_open
  default: ''
  hide: part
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
- id: client_id
  label: Client ID
  dtype: string
  default: ''
  hide: part
- id: home_assistant
  label: Home Assistant
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: ['No', 'Yes']
  hide: part

inputs:
- id: in
  domain: message

asserts:
- ${ len(url) > 0 }

templates:
  imports: from gnuradio import dronewatch
  make: |-
    dronewatch.mqtt_sink(${url}, ${password_file}, ${ca_file}, ${cert_file}, ${client_id},
        ${home_assistant})

documentation: |-
  Publishes each message as JSON, at least once. While the broker is away it keeps the latest 1000, and connects again by itself. Needs paho-mqtt. It keeps online or offline in TOPIC/ID/availability, and given status, the sensor's state in TOPIC/ID/state and a heartbeat in TOPIC/ID/heartbeat.

  in: events, detections or status, or several of them.

  URL: mqtts://USER@HOST:PORT/TOPIC, or mqtt:// for no encryption. Only the host is required. In the topic, {label} stands for an event's class.

  Password File: holds the user's password. If empty, the environment variable DRONEWATCH_MQTT_PASSWORD does.

  CA File: the authority to trust instead of the system's, in PEM form. The server's certificate and name are always checked.

  Client Certificate: one PEM file with a certificate and its unencrypted key, if the server asks for one.

  Client ID: the sink's name at the broker, and the ID in its topics. If empty, one is made from this computer and the URL.

  Home Assistant: announce the sensor by MQTT discovery. Connect both events and status for that.

file_format: 1
