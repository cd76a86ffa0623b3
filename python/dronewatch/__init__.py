"""Recognise drones by their radio links: NumPy in, NumPy out."""
