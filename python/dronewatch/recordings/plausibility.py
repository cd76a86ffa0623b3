"""Tell from their values that samples are not of the type that they are said to be.

Each test looks for a mark that another type leaves, and that clipping, silence, an offset or a low
level cannot. Without such a mark the stated type stands.
"""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

PROBE_BYTES = 2**15
FEWEST = 200  # values that a test needs
PAUSE = 32  # values in a row

_FLOATS = [np.dtype(code) for code in ("<f4", ">f4", "<f8", ">f8")]
# By width: the first byte, less its sign, of floats from about 1e-14 to 1e10.
_USUAL_EXPONENTS = {4: (0x28, 0x50), 8: (0x3D, 0x41)}
_TURNS = np.exp(2j * np.pi * np.arange(256) / 256)


def likelier_type(probe: bytes, stated: np.dtype) -> np.dtype | None:
    """The type of a component that these bytes point to, if they contradict the stated one."""
    data = np.frombuffer(probe[: len(probe) // 16 * 16], np.uint8)
    if len(data) < 8 * FEWEST or stated.kind not in "fiu":
        return None
    if wider := _with_empty_half(data, stated):
        return wider
    if stated.kind == "f" and not _are_wild(data, stated):
        # Two float32 make a tame float64.
        halves = np.dtype(f"{stated.str[0]}f4")
        return halves if stated != halves and _are_floats(data, halves) else None
    if floats := next((one for one in _FLOATS if _are_floats(data, one)), None):
        return floats
    is_padded = not data[::2].any() and len(np.unique(data)) > 12  # eight bits atop each word
    if is_padded and (stated.itemsize == 1 or stated.kind == "f"):
        return _integers("<", 2, data[1::2])
    if stated.itemsize <= 2 or stated.kind == "f":
        for order, lanes in ("<", data.reshape(-1, 2)), (">", data.reshape(-1, 2)[:, ::-1]):
            is_stated = stated.str[0] == order and stated.itemsize == 2
            if not is_stated and _are_words(*lanes[::2].T) and _are_words(*lanes[1::2].T):
                return _integers(order, 2, lanes[:, 1])
    if stated.itemsize == 2 and all(_are_twins(*data.reshape(-1, 2)[one::2].T) for one in (0, 1)):
        return _integers("|", 1, data)
    if stated.kind == "f":
        width = 1 if abs(_direction(data[::2])) > 0.8 * abs(_direction(data[1::2])) else 2
        return _integers("<", width, data[1::2])
    # Strong bursts can hide what their pauses show.
    views = data.view(stated), _pauses(data.view(stated))
    if not any(len(its) >= 2 * FEWEST and _wraps(its[one::2]) for its in views for one in (0, 1)):
        return None
    if stated == "<i2" and _direction(data[::2]).real < -0.3:  # the low bytes are at mid-scale too
        return np.dtype("u1")
    return np.dtype(stated.str.translate(str.maketrans("iu", "ui")))


def _with_empty_half(data: Bytes, stated: np.dtype) -> np.dtype | None:
    """A type of twice the width, whose values use only half of it."""
    if stated == "<f4" and not data.view("<u4")[::2].any() and _are_floats(data, np.dtype("<f8")):
        return np.dtype("<f8")
    if stated == "<i2":
        low, high = data.view(stated).reshape(-1, 2).T
        if (high == low >> 15).all() and len(np.unique(low)) > 8 and 0.1 < np.mean(high < 0) < 0.9:
            return np.dtype("<i4")
    return None


def _are_floats(data: Bytes, kind: np.dtype) -> bool:
    """I and Q both begin with a sign and a usual exponent, and their middles do not."""
    width = kind.itemsize
    least, most = _USUAL_EXPONENTS[width]
    for component in 0, 1:
        words = data.view(f"{kind.str[0]}u{width}")[component::2]
        words = words[words << words.dtype.type(1) != 0]
        first, second, middle = (
            words.astype(f">u{width}").view(np.uint8)[at::width] for at in (0, 1, width // 2)
        )
        usual, inside = ((one & 0x7F >= least) & (one & 0x7F <= most) for one in (first, middle))
        if len(words) < FEWEST or usual.mean() < 0.99 or inside.mean() > 0.8:
            return False
        if not 0.05 < (first >= 0x80).mean() < 0.95 or _entropy(second) < 2:
            return False
    return True


def _are_wild(data: Bytes, kind: np.dtype) -> bool:
    """Too large or too small to square, or NaNs such as no arithmetic makes."""
    words = np.dtype(f"{kind.str[0]}u{kind.itemsize}")
    all_ones = words.type(np.iinfo(words).max >> 1)
    marks = np.array([2.0**-80, 2.0**60, np.inf, np.nan], kind)
    small, large, infinite, nan = marks.view(words) & all_ones
    sizes = data.view(words) & all_ones
    if sizes.max() < small:
        return len(np.unique(sizes)) > 16  # a filter's output can stick at a few such values
    return ((sizes > large) & ~np.isin(sizes, [infinite, nan, all_ones])).mean() > 0.05


def _are_words(low: Bytes, high: Bytes) -> bool:
    """The high byte only extends the low one's sign, or it varies little while that is random."""
    differ = low != high  # 0 and -1 read the same in any type
    low, high = low[differ], high[differ]
    if len(low) < FEWEST:
        return False
    positive, negative = (high == 0) & (low < 0x80), (high == 0xFF) & (low >= 0x80)
    extended = positive | negative
    small = (high == 0) | (high == 0xFF)
    if extended.sum() > 0.75 * small.sum() and min(positive.mean(), negative.mean()) > 0.1:
        return _entropy(low[extended]) > 1.5 and _direction(low[extended]).real > -0.05
    is_narrow = abs(_direction(high)) > 0.5 and _entropy(high) > 0.5
    return is_narrow and (_is_random(low) or _is_random(low[~extended]))


def _are_twins(one: Bytes, other: Bytes) -> bool:
    """Spread alike and unevenly, yet no copies, as I and Q are and a word's bytes are not."""
    differ = one != other
    one, other = one[differ], other[differ]
    if len(one) < FEWEST:
        return False
    least, most = sorted(map(_entropy, (one, other)))
    both = _entropy(one.astype(np.uint16) << 8 | other)
    # In sixteenths of the range, with zero and mid-scale each inside one.
    first, second = (np.bincount(its + 8 >> 4, minlength=16) / len(one) for its in (one, other))
    uneven, unlike = np.abs(first - 1 / 16).sum(), np.abs(first - second).sum()
    return least > 2 and most - least < 0.4 and both > most + 0.5 and uneven > max(0.3, 2 * unlike)


def _pauses(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """The stretches that keep to the ends of the range, as noise does if its sign is wrong."""
    full = 2 ** (8 * values.itemsize - 1)
    blocks = values[: len(values) // PAUSE * PAUSE].reshape(-1, PAUSE)
    sizes = np.abs(blocks.astype(np.int64) - (values.dtype.kind == "u") * full)
    return blocks[sizes.min(axis=1) > 7 / 8 * full].ravel()


def _wraps(values: NDArray[np.integer]) -> bool:
    """Whether one smooth hump lies across the two ends of the range. Clipping leaves two spikes."""
    full = 2 ** (8 * values.itemsize - 1)
    # From where the ends meet.
    offsets = (values.astype(np.int64) + (values.dtype.kind == "u") * full) % (2 * full) - full
    sizes = np.abs(offsets + 0.5)
    step = max(1, int(np.median(sizes)) // 4)
    end, second, third = counts = _from_the_ends(offsets, step)
    is_hump = counts.sum() > 0.15 * len(values) and second.min() >= 20
    if not is_hump or end.min() < 0.5 * counts.max(axis=0).min():
        return False
    inner, near, far, _ = np.histogram(sizes / full, [0, 1 / 8, 1 / 2, 7 / 8, 1])[0]
    if 3 * (sizes > full / 2).sum() <= near:
        return bool((end * third <= 2 * second**2).any())
    # An overdriven signal crosses the middle of the range evenly, whichever way it is read.
    finest = _from_the_ends(offsets, min(step, full // 128))
    is_smooth = all(one[0].sum() < 1.3 * one[1].sum() for one in (counts, finest))
    return bool(is_smooth and inner > 1.5 * far and end.sum() > 0.9 * third.sum())


def _from_the_ends(offsets: NDArray[np.int64], step: int) -> NDArray[np.float64]:
    """How many values lie in each of the three last steps of each end."""
    bins = offsets // step
    counts = np.bincount(bins[(bins >= -3) & (bins < 3)] + 3, minlength=6)
    return np.array([counts[2::-1], counts[3:]], float).T


def _integers(order: str, width: int, high: Bytes) -> np.dtype:
    """The rails of one sign are the middle of the other, so the other values decide if they can."""
    inside = high[~np.isin(high, [0, 0x7F, 0x80, 0xFF])]
    lean = _direction(inside).real if len(inside) >= FEWEST else 0
    is_signed = (lean if abs(lean) > 0.2 else _direction(high).real) > 0
    return np.dtype(f"{order}{'i' if is_signed else 'u'}{width}")


def _direction(values: Bytes, harmonic: int = 1) -> complex:
    """Their mean on a circle, which is near 0 if they are spread evenly."""
    return complex(np.bincount(values, minlength=256) @ _TURNS**harmonic) / len(values)


def _is_random(values: Bytes) -> bool:
    counts = np.bincount(values)
    if len(values) < FEWEST or counts.max() > 2 * counts[counts > 0].mean() + 12:
        return False
    return all(abs(_direction(values, harmonic)) < 0.12 for harmonic in (1, 2, 3))


def _entropy(values: NDArray[np.integer]) -> float:
    counts = np.bincount(values)
    shares = counts[counts > 0] / len(values)
    return float(-shares @ np.log2(shares))
