"""Spectrogram frames: rows are time, columns frequency, values dB above the frame's noise."""
