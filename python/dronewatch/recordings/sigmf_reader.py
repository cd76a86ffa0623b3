"""SigMF recordings. The sigmf package is not used to read, because it maps the whole data file."""

import logging
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.recordings.decoding import Layout
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.probing import probe, settle_type
from dronewatch.recordings.recording import Annotation, Capture, Recording
from dronewatch.recordings.sample_types import FORMATS, SHORT_TYPES, real_valued
from dronewatch.recordings.sigmf_metadata import CaptureInfo, Metadata, read_metadata
from dronewatch.recordings.signatures import refuse_other_kinds
from dronewatch.recordings.stored import Extent, Opener, StoredSamples

log = logging.getLogger(__name__)

META, DATA = ".sigmf-meta", ".sigmf-data"


def open_pair(source: str, meta_path: Path, hints: Hints) -> Recording:
    metadata = load_metadata(meta_path)
    data = data_path(meta_path, metadata)
    if not data.is_file():
        raise DronewatchError(f"its samples are missing. Put {data.name} beside {meta_path.name}.")
    return assemble(source, metadata, partial(data.open, "rb"), data.stat().st_size, hints)


def load_metadata(meta_path: Path) -> Metadata:
    with meta_path.open("rb") as file:
        return read_metadata(file)


def data_path(meta_path: Path, metadata: Metadata) -> Path:
    usual = _sibling(meta_path, DATA)
    named = meta_path.parent / metadata.info.dataset if metadata.info.dataset else usual
    # A pair that was renamed still holds its old name, and samples may have kept their suffix.
    typed = (meta_path.with_suffix(f".{name}") for name in SHORT_TYPES)
    return next(filter(Path.is_file, (named, usual, *typed)), named)


def metadata_beside(path: Path) -> Path | None:
    """The metadata file that describes this file of samples, if one shares its name."""
    for candidate in (_sibling(path, META), Path(f"{path}{META}")):
        if candidate.is_file() and (
            path.suffix.lower() == DATA or data_path(candidate, load_metadata(candidate)) == path
        ):
            return candidate
    return None


def _sibling(path: Path, suffix: str) -> Path:
    usual, capitals = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return capitals if not usual.exists() and capitals.exists() else usual


def assemble(source: str, metadata: Metadata, data: Opener, size: int, hints: Hints) -> Recording:
    """Join metadata to the `size` bytes of data that it describes."""
    info = metadata.info
    start = min(metadata.captures[0].header_bytes if metadata.captures else 0, size)
    probed = probe(data, start, size - start - info.trailing_bytes)
    refuse_other_kinds(probed)
    component = settle_type(source, _component_type(info.datatype), probed, hints)
    layout = Layout(component, info.num_channels, hints.settle_channel(info.num_channels))

    # Indices include core:offset, unless they lie below it and so must count from the file's start.
    indices = [item.sample_start for item in metadata.captures or metadata.annotations]
    origin = info.offset if min(indices, default=0) >= info.offset else 0

    located = list(_locate(metadata, origin, layout.stride, size - info.trailing_bytes))
    last = max((one.sample_start for one in metadata.captures), default=0)
    if located and last - origin > (end := located[-1][1]).sample_start + end.sample_count:
        log.warning("%s is cut short: its last captures have no samples.", source)
    rates = info.sample_rate, *(one.sample_rate for one in metadata.captures[:1])
    captures, rate = [], hints.settle_rate(next((one for one in rates if one is not None), None))
    for item, at in located:
        freq = hints.settle_freq(info.frequency if item.frequency is None else item.frequency, rate)
        captures.append(Capture(at.sample_start, at.sample_count, freq, item.time))
    samples = StoredSamples(data, layout, [extent for _, extent in located])
    annotations = list(_labelled(metadata, origin, captures))
    return Recording(source, rate, captures, samples.read, annotations)


def _component_type(datatype: str) -> np.dtype:
    name = datatype.strip().lower()
    if name in FORMATS:
        return FORMATS[name]
    if name.startswith("r") and f"c{name[1:]}" in FORMATS:
        raise real_valued(f"core:datatype is {datatype}")
    raise DronewatchError(
        f"core:datatype {datatype!r:.60} is no SigMF sample type. "
        "Correct it to one such as cf32_le, ci16_le, ci8 or cu8."
    )


def _locate(
    metadata: Metadata, origin: int, stride: int, size: int
) -> Iterator[tuple[CaptureInfo, Extent]]:
    """Find each capture in the data. A file that was cut short loses its last ones."""
    items = sorted(metadata.captures, key=lambda item: item.sample_start)
    # Samples before the first capture form one of their own, of which nothing is known.
    starts = [0, *(item.sample_start - origin for item in items)]
    ends = [*starts[1:], size]
    header_bytes = 0
    for item, start, end in zip([CaptureInfo(), *items], starts, ends, strict=True):
        header_bytes += item.header_bytes
        byte_start = header_bytes + start * stride
        count = min(end - start, (size - byte_start) // stride)
        if count > 0:
            yield item, Extent(start, count, byte_start)


def _labelled(metadata: Metadata, origin: int, captures: list[Capture]) -> Iterator[Annotation]:
    """The annotations that have a label, cut to the samples that exist."""
    ends = [capture.sample_start + (capture.sample_count or 0) for capture in captures]
    for item in sorted(metadata.annotations, key=lambda item: item.sample_start):
        start = item.sample_start - origin
        capture = bisect_right(ends, start)
        label = item.label or item.description
        if not label or capture == len(ends):
            continue
        end = ends[capture] if item.sample_count is None else start + item.sample_count
        start, end = max(start, 0), min(end, ends[-1])
        if end > start:
            band = item.freq_lower_edge, item.freq_upper_edge
            yield Annotation(start, end - start, label, *band)
