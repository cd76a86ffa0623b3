title: gr-dronewatch
version: 0.2.0
brief: Recognise drones by their radio links
tags:
  - sdr
  - drone detection
  - spectrum monitoring
  - machine learning
author:
  - The gr-dronewatch contributors
copyright_owner:
  - The gr-dronewatch contributors
license: GPL-3.0-or-later
gr_supported_version:
  - "3.10"
description: |-
  A passive, receive-only monitor. It names the drone links it knows, says "unknown" for the rest,
  groups the unknowns into new types, and learns them while it keeps running.
file_format: 1
