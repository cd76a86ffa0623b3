"""Read I/Q recordings of any supported format as streams of complex samples."""

from dronewatch.recordings.finding import find_recordings
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.opening import open_recording
from dronewatch.recordings.recording import Annotation, Capture, Recording

__all__ = ["Annotation", "Capture", "Hints", "Recording", "find_recordings", "open_recording"]
