"""Large results reuse the memory of those that were dropped.

The kernel clears each fresh page at its first touch, which takes longer than filling it does.
"""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ._arrays import DTYPES, U8, Array, empty

# malloc keeps smaller blocks by itself.
_SMALLEST_BLOCK = 1 << 20
# Enough for the arrays of a result or two.
_IDLE_BLOCKS = 4


class _Lease:
    """What an array and all its views hold on to. When the last goes, the block is idle again."""

    def __init__(self, block: Array, idle: deque[Array]) -> None:
        self._block, self._idle = block, idle
        self.__array_interface__ = block.__array_interface__

    def __del__(self) -> None:
        self._idle.append(self._block)


class Recycler:
    """Threads may share it. It holds no lock, which a fork could leave held for good."""

    def __init__(self) -> None:
        self._idle: deque[Array] = deque(maxlen=_IDLE_BLOCKS)

    def empty(self, shape: Sequence[int], dtype: int) -> Array:
        size = math.prod(shape) * DTYPES[dtype].itemsize
        if size < _SMALLEST_BLOCK:
            return empty(shape, dtype)
        leased = np.asarray(_Lease(self._take(size), self._idle))
        return leased[:size].view(DTYPES[dtype]).reshape(shape)

    def _take(self, size: int) -> Array:
        """An array that is kept wastes at most as much as it holds."""
        for _ in range(_IDLE_BLOCKS):
            try:
                block = self._idle.pop()
            except IndexError:
                break
            if size <= block.size <= 2 * size:
                return block
            self._idle.appendleft(block)
        # The spare room lets it serve larger results too, and costs nothing until it is touched.
        return empty([size + size // 4], U8)
