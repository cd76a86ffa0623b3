"""More views of a scarce recording, as if the receiver had been tuned a little differently."""

from dataclasses import replace

import numpy as np

from dronewatch.recordings import Capture, Recording
from dronewatch.recordings.recording import Chunks


def retuned(recording: Recording, cycles_per_sample: float) -> Recording:
    def reader(capture: Capture) -> Chunks:
        position = 0
        for chunk in recording.reader(capture):
            turns = cycles_per_sample * np.arange(position, position + len(chunk)) % 1
            yield chunk * np.exp(2j * np.pi * turns.astype(np.float32))
            position += len(chunk)

    return replace(recording, reader=reader)
