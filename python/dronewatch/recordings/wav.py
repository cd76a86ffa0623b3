"""I/Q in a WAV file: left is I and right is Q."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Decoder, Layout
from dronewatch.recordings.file_names import facts_in_name, names_audio
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.recording import Capture, Chunks, Recording
from dronewatch.recordings.sample_types import real_valued

WAV_SUFFIXES = (".wav", ".wave", ".rf64", ".w64")
RIFF_LIMIT = 2**32 + 8


def is_wav(path: Path, head: bytes) -> bool:
    return path.suffix.lower() in WAV_SUFFIXES or head[8:12] == b"WAVE"


def open_wav(source: str, path: Path, hints: Hints) -> Recording:
    with _sound_file(path) as sound:
        tracks, rate, count, kind = sound.channels, sound.samplerate, sound.frames, sound.format
    if tracks % 2:
        raise real_valued(f"I and Q take two WAV channels, and it has {tracks}")
    if names_audio(path.name):
        raise real_valued("its name is that of demodulated audio", "If it is I/Q, rename it.")
    if kind in ("WAV", "WAVEX") and path.stat().st_size > RIFF_LIMIT:
        raise DronewatchError(
            "it is longer than the 4 GiB that its header can count, so most of it would be lost. "
            "Convert it with `sox --ignore-length FILE FILE.w64`."
        )
    layout = Layout(np.dtype(np.float32), tracks // 2, hints.settle_channel(tracks // 2))
    facts = facts_in_name(path.name)
    capture = Capture(0, count, hints.settle_freq(facts.freq), facts.time)
    return Recording(
        source, hints.settle_rate(float(rate)), [capture], partial(_read, path, layout)
    )


def _read(path: Path, layout: Layout, capture: Capture) -> Chunks:
    decoder = Decoder(layout)
    left = capture.sample_count or 0
    with _sound_file(path) as sound:
        sound.seek(capture.sample_start)
        while left > 0:
            count = sound.buffer_read_into(decoder.buffer[: left * layout.stride], "float32")
            if count == 0:
                raise DronewatchError("it shrank while being read. Read it again.")
            yield decoder.decode(count)
            left -= count


@contextmanager
def _sound_file(path: Path) -> Iterator[Any]:
    import soundfile  # loads a C library that no other format needs

    try:
        # By descriptor, because soundfile takes any file named .raw for headerless.
        with soundfile.SoundFile(os.open(path, os.O_RDONLY)) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise DronewatchError(
            f"it is no readable WAV file ({error.error_string.rstrip('.')}). "
            "Copy it again or, if it is bare samples, give it their suffix, such as .cs16."
        ) from error
