"""Tell from its first bytes that something is not bare samples.

General tables of signatures hold some of two bytes, which samples match by chance.
"""

import json
import re
import zlib
from contextlib import suppress

from dronewatch.errors import DronewatchError

HEAD_BYTES = 4096

_UNPACK = "Unpack it first."
_EXPORT = "Save its samples as float32 I and Q in turn, in a .cf32 file, or as a complex .npy file."
_NO_SAMPLES = "Name an I/Q recording."
_BY_NAME = "Name the file itself, and do not pipe it or describe it as bare samples."
_KINDS = [
    (re.compile(signature, re.DOTALL), kind, remedy)
    for signature, kind, remedy in (
        (rb"\x1f\x8b\x08[\0\x04\x08\x0c\x10\x18]", "compressed with gzip", _UNPACK),
        (rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", "compressed with zstd", _UNPACK),
        (rb"\xfd7zXZ\0|\x5d\0\0.\0\xff{8}", "compressed with xz", _UNPACK),
        (rb"BZh\d1AY&SY", "compressed with bzip2", _UNPACK),
        (rb"\x04\x22\x4d\x18", "compressed with lz4", _UNPACK),
        (rb"LZIP\x01", "compressed with lzip", _UNPACK),
        (rb"ZIQ[_2]", "compressed by SatDump", "Convert it to cs16 there."),
        (rb"fLaC|OggS|ID3[\x02-\x04]\0", "compressed as audio", "If it is I/Q, convert it to WAV."),
        (rb"PK\x03\x04.{26}[^/]{1,99}?\.npy", "a NumPy .npz archive", _EXPORT),
        (rb"PK\x03\x04", "a zip archive", _UNPACK),
        (rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
        (rb".{257}ustar", "a tar archive", _UNPACK),
        (rb"MATLAB \d|.\0{3}.{8}\x01\0{3}.\0{3}[A-Za-z]\w{0,62}\0", "a MATLAB file", _EXPORT),
        (rb"\x89HDF\r\n", "an HDF5 file", _EXPORT),
        (rb"\x80[\x04\x05]\x95.{4}\0{4}|\x80[\x02\x03](cnumpy|.q\0[(XU])", "a pickle", _EXPORT),
        (rb"PAR1\x15|ARROW1|SQLite format", "a table or a database", _EXPORT),
        (rb"TDS[mh]", "a LabVIEW TDMS file", _EXPORT),
        (rb"DSFH", "an Aaronia RTSA file", _EXPORT),
        (rb"\{TYPE:", "a Rohde & Schwarz waveform", _EXPORT),
        (rb"<DataFile|RSASIQHT", "a Tektronix file", _EXPORT),
        (rb"BLUE(EEEI|IEEE)", "a Midas BLUE file", "Convert it with `sigmf_convert`."),
        (rb"\xd4\xc3\xb2\xa1|\x4d\x3c\xb2\xa1|\n\r\r\n.{4}\x4d\x3c", "a packet capture", _EXPORT),
        (rb"\x89PNG|\xff\xd8\xff.{3}(JFIF|Exif)|GIF8[79]a|%PDF-", "a picture", _NO_SAMPLES),
        (rb".{4}ftyp|\x1a\x45\xdf\xa3|RIFF.{4}(AVI |WEBP)", "a video or a picture", _NO_SAMPLES),
        (rb"FORM.{4}AIF|\.snd\0|caff\0\x01", "a sound file", "If it is I/Q, convert it to WAV."),
        (rb"(RIF[FX]|[RB][FW]64).{4}WAVE|riff\x2e\x91\xcf\x11", "a WAV file", _BY_NAME),
        (rb"\x93NUMPY", "a NumPy array", _BY_NAME),
        (rb"version https://git-lfs", "a pointer of Git LFS", "Fetch it with `git lfs pull`."),
    )
]
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# Weak 8-bit samples on an offset are printable too, but they form no lines and no numbers.
_WRITTEN = re.compile(r"""[\r\n]|^[-+\d.eij()\[\],;\s]+$|^\s*(\{\s*"|<\?xml)""", re.IGNORECASE)
_ROWS = re.compile(rb"([-+.\de]+[,;\t ] ?[-+.\de]+\r?\n){8}")
# Hexadecimal or base64. Noise would also have the characters between the digits and the letters.
_ENCODED = re.compile(rb"(?=.{0,99}\d)(?=.{0,99}[A-Za-z])[A-Za-z\d+/]{1000}")


def refuse_other_kinds(head: bytes) -> None:
    for signature, kind, remedy in _KINDS:
        if signature.match(head):
            raise DronewatchError(f"it is {kind}, not bare samples. {remedy}")
    if _is_zlib(head[:HEAD_BYTES]):
        raise DronewatchError(f"it is compressed with zlib, not bare samples. {_UNPACK}")
    if _is_text(head[:HEAD_BYTES]):
        raise DronewatchError(f"it is text, not bare samples. {_EXPORT}")


def _is_zlib(head: bytes) -> bool:
    """Its signature has two bytes, but samples do not go on unpacking."""
    with suppress(zlib.error):
        return len(set(head)) > 200 and bool(zlib.decompressobj().decompress(head, 1 << 20))
    return False


def _is_text(head: bytes) -> bool:
    if (_ENCODED.match(head) and len(set(head)) >= 12) or _ROWS.match(head):
        return True
    if head.startswith(3 * head[:16]):  # a stuck sample, whose bytes may be printable by chance
        return False
    text = head.decode(json.detect_encoding(head), errors="replace")
    is_plain = len(text.encode("ascii", "ignore")) > len(text) / 2 and not _CONTROL.search(text)
    return is_plain and len(set(text)) >= 6 and _WRITTEN.search(text) is not None
