id: dronewatch_display
label: Drone Display
category: '[Dronewatch]'
flags: [python, need_qt_gui]

parameters:
- id: hold
  label: Hold (s)
  dtype: real
  default: 1
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- id: detections
  domain: message
- id: events
  domain: message
- id: status
  domain: message
  optional: true
- id: pictures
  domain: message

asserts:
- ${ hold >= 0 }

templates:
  imports: from gnuradio import dronewatch
  make: |-
    dronewatch.display(${hold})
    ${gui_hint() % ('self.%s.widget' % id)}

documentation: |-
  A waterfall with a box on each burst of a link, the list of current events, and a status line. Each class has a colour of its own, and unknowns are red and dotted. What has no box is ambient traffic. It draws up to five frames a second, and prefers those with a link in them.

  detections: the Drone Monitor's or the Gate's port of that name.

  events: the Drone Monitor's or the Tracker's.

  pictures, status: the Drone Monitor's or the Framer's.

  Hold: how long a link stays in view, so that a rare burst can be read. Until then, only a frame with the same links can take its place.

  GUI Hint: where it goes in the window, as for the QT GUI blocks: row, column, row span, column span.

file_format: 1
