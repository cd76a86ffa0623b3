"""Recognise drones by their radio links: NumPy in, NumPy out."""

import os

# onnxruntime reports its use to its maker unless told not to, and a sensor sends nothing unasked.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
