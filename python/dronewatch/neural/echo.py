"""Data echoing (Choi et al., 2019): simulating is slower than a GPU learns, so examples recur."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from joblib import cpu_count
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from dronewatch.core.arrays import Batch
from dronewatch.neural.fitting import best_device

KEPT_BYTES = {"cpu": 2 << 30, "cuda": 16 << 30}
SHARED_BYTES = 1 << 16  # a smaller array crosses a pipe sooner than shared memory can be set up

# New examples for a seed, in batches of any shapes.
Simulate = Callable[[int], list[Batch]]


class Part(NamedTuple):
    inputs: Tensor
    targets: Tensor


class Echo:
    """Batches of up to `size` recent examples of one shape. New ones come `every` few steps."""

    def __init__(self, simulate: Simulate, size: int, every: int) -> None:
        self._simulate, self._size, self._every = simulate, size, every
        self._device = best_device()
        self._rng = np.random.default_rng(0)
        self._parts: dict[tuple[int, ...], deque[Part]] = defaultdict(deque)
        self._arrivals: deque[tuple[int, ...]] = deque()  # each part's shape, the oldest first
        self._bytes = 0
        self._new: Iterator[list[Batch]] | None = None

    def __call__(self, step: int) -> Part:
        self._new = self._new or iter(_loader(self._simulate, step // self._every))
        if step % self._every == 0:
            self._take(next(self._new))
        while not self._arrivals:
            self._take(next(self._new))
        parts = self._parts[self._arrivals[self._rng.integers(len(self._arrivals))]]
        chosen, count = [], 0
        for index in self._rng.choice(len(parts), min(len(parts), self._size), replace=False):
            chosen.append(parts[index])
            if (count := count + len(parts[index].inputs)) >= self._size:
                break
        return Part(*(torch.cat(each)[: self._size] for each in zip(*chosen, strict=True)))

    def close(self) -> None:
        """End the workers, and let go of the examples."""
        self._new, self._bytes = None, 0
        self._parts.clear()
        self._arrivals.clear()

    def _take(self, batches: list[Batch]) -> None:
        for batch in batches:
            part = Part(*(torch.as_tensor(one).to(self._device) for one in batch))
            self._parts[shape := tuple(part.inputs.shape[1:])].append(part)
            self._arrivals.append(shape)
            self._bytes += part.inputs.nbytes
        while self._bytes > KEPT_BYTES[self._device]:
            self._bytes -= self._parts[self._arrivals.popleft()].popleft().inputs.nbytes


class _Steps(Dataset):
    def __init__(self, simulate: Simulate) -> None:
        self._simulate = simulate

    def __getitem__(self, step: int) -> list[Batch]:
        return self._simulate(step)


def _loader(simulate: Simulate, first: int) -> DataLoader:
    return DataLoader(
        _Steps(simulate),
        batch_size=None,
        sampler=range(first, 1 << 31),
        num_workers=max(cpu_count() - 1, 1),
        collate_fn=_for_the_pipe,
        multiprocessing_context="fork",
        prefetch_factor=6,
    )


def _for_the_pipe(batches: list[Batch]) -> list[tuple[np.ndarray | Tensor, ...]]:
    return [
        tuple(torch.from_numpy(one) if one.nbytes > SHARED_BYTES else one for one in batch)
        for batch in batches
    ]
