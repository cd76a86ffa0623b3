"""What the blocks before ours have done to a stream, whose tags they pass on unchanged.

GNU Radio does not tell a block what feeds it, so `connect` is wrapped to take note.
"""

import functools
import itertools
import math
import re
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gnuradio import gr
from gnuradio.gr.gateway import gateway_block

# Blocks that can move the centre or change the rate, and do not say how far.
MIXERS = re.compile(r"rotator|multiply_(conjugate_)?v?cc|pfb_decimator|pfb_channelizer")
TRANSLATORS = re.compile(r"freq_xlating_(fir|fft)_filter")
GENERATORS = re.compile(r"(sig|noise|null)_source")
DECIMATOR = "keep_one_in_n"
# It reports a decimation that the block before it, which splits the stream, has reported already.
# So GNU Radio divides a tag's place twice, too.
POLYPHASE = "pfb_decimator"


class Feeder(NamedTuple):
    block: "weakref.ref[Any]"
    port: int
    is_parent: bool  # it is the input of the hierarchical block around them


# By a block, and then by its port and whether that is a hierarchical block's output.
_feeders: "weakref.WeakKeyDictionary[Any, dict[tuple[int, bool], Feeder]]"
_feeders = weakref.WeakKeyDictionary()


class Upstream:
    """The blocks through which tags reach this one."""

    def __init__(self, block: Any = None) -> None:
        chain = [] if block is None else list(_chain(block))
        passing = [one for one in chain if _passes_tags(one) and POLYPHASE not in one.name()]
        self._resamplers = list(filter(_keeps_type, passing))
        self._translators = [one for one in chain if TRANSLATORS.match(one.name())]
        # The FFT kind is a hierarchical block, which does say how far its rotator turns.
        explained = [getattr(one, "_rotator", None) for one in self._translators]
        mixers = (one for one in chain if _passes_tags(one) and one not in explained)
        self.mixer = next((one.name() for one in mixers if MIXERS.search(one.name())), None)
        self.misplaces_tags = any(POLYPHASE in one.name() for one in chain)
        self.hides_rate = any(one.name() == DECIMATOR for one in self._resamplers)

    def effect(self) -> tuple[float, float]:
        """The factor on the rate, and the shift of the centre in Hz. Both can change in a run."""
        return (
            math.prod(one.relative_rate() for one in self._resamplers),
            sum(map(_shift, self._translators)),
        )


def fed_by(source: Any) -> list[Any]:
    """The blocks that this one's tags reach."""
    return [block for block in list(_feeders) if source in _chain(block)]


def _shift(translator: Any) -> float:
    is_hierarchical = isinstance(translator, gr.hier_block2)
    return translator.center_freq if is_hierarchical else translator.center_freq()


def _chain(block: Any) -> Iterator[Any]:
    """Back to the block that writes the tags. A hierarchical block comes before its parts."""
    key = 0, False
    while (feeder := _feeders.get(block, {}).get(key)) and (block := feeder.block()):
        if isinstance(block, gr.hier_block2):
            if not feeder.is_parent:
                yield block
            key = feeder.port, not feeder.is_parent
            continue
        yield block
        if not _passes_tags(block):
            return
        key = _tagged_input(block), False


def _tagged_input(block: Any) -> int:
    """Of several, the one that a Selector passes on, or the first that comes from no generator."""
    if hasattr(block, "input_index"):
        return block.input_index()
    feeders = {port: one.block() for (port, _), one in _feeders.get(block, {}).items()}
    for port, feeder in sorted(feeders.items()) if len(feeders) > 1 else ():
        if feeder is not None and not GENERATORS.search([feeder, *_chain(feeder)][-1].name()):
            return port
    return 0


def _passes_tags(block: Any) -> bool:
    """Stock blocks that have this policy copy the tags by hand."""
    writes_own = isinstance(block, gateway_block) and block.tag_propagation_policy() == gr.TPP_DONT
    return hasattr(block, "relative_rate") and not writes_own


def _keeps_type(block: Any) -> bool:
    """One that packs samples into vectors, or makes one of two numbers, does not resample them."""
    signatures = block.input_signature(), block.output_signature()
    taken, given = (one.sizeof_stream_item(0) if one.max_streams() else 0 for one in signatures)
    return taken == given <= gr.sizeof_gr_complex


def _noting(connect: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(connect)
    def noted(graph: Any, *points: Any) -> None:
        connect(graph, *points)
        ends = (one if isinstance(one, tuple | list) else (one, 0) for one in points)
        for (source, output), (sink, port) in itertools.pairwise(ends):
            feeder = Feeder(weakref.ref(source), output, source is graph)
            _feeders.setdefault(sink, {})[port, sink is graph] = feeder

    return noted


gr.hier_block2.connect = _noting(gr.hier_block2.connect)
