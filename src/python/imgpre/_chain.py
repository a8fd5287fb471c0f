"""One image through a chain."""

import operator
import os
import random
from dataclasses import dataclass

import numpy as np

from ._arrays import ND, Array
from ._library import check_threads, check_uint64
from ._memory import Recycler
from ._sources import Source, as_input
from ._worker import ParsedChain, Worker


@dataclass(frozen=True)
class Sample:
    """All that a chain gives for one image. No array has a batch axis."""

    image: Array
    arrays: dict[str, Array]  # those of tensorize's --arrays
    drawn: str  # the chain in plain steps, which give this image again
    transform: Array  # 3 x 3, from (x, y, 1) of the upright source to the image


class Chain:
    """Steps as typed on the command line. Threads may share it, and it can be pickled."""

    def __init__(self, text: str, *, threads: int = 1) -> None:
        self._text = text
        self._threads = check_threads(threads)
        self._chain = ParsedChain(text)
        self._memory = Recycler()

    def __getstate__(self) -> tuple[str, int]:
        return self._text, self._threads

    def __setstate__(self, state: tuple[str, int]) -> None:
        Chain.__init__(self, state[0], threads=state[1])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._text!r})"

    @property
    def recipe(self) -> str:
        """The steps, with any preset spelt out."""
        return os.fsdecode(self._chain.info.recipe)

    def __call__(
        self,
        source: Source,
        *,
        seed: int | None = None,
        epoch: int | None = None,
        key: str | int | None = None,
    ) -> Array:
        """C x H x W after tensorize; without it H x W x C, or H x W for gray.

        Random steps draw from the seed (0), the epoch (0) and the key (a path's last part, or
        else empty). If none is given they draw afresh, from the module `random`.
        """
        return self._run(source, seed, epoch, key, is_whole=False)[0].image

    def sample(
        self,
        source: Source,
        *,
        seed: int | None = None,
        epoch: int | None = None,
        key: str | int | None = None,
    ) -> Sample:
        """The same, with what was drawn, where the pixels went, and any other arrays."""
        return self._run(source, seed, epoch, key, is_whole=True)[0]

    def _run(
        self,
        source: Source,
        seed: int | None,
        epoch: int | None,
        key: str | int | None,
        is_whole: bool,
    ) -> tuple[Sample, int]:
        """Also gives the library's dtype of the image."""
        chain = self._chain
        image = as_input(source, chain.info.is_mask)
        with chain.worker(self._threads, image.path) as worker:
            if chain.info.is_random:
                worker.seed(*_draw_from(seed, epoch, key, image.path))
            worker.open(chain.handle, image)
            wanted = worker.arrays if is_whole else worker.arrays[:1]
            outputs = [self._memory.empty(array.sizes, array.dtype) for array in wanted]
            others = {
                array.name.decode(): out[0, ...] if len(out) == 1 else out
                for array, out in zip(wanted[1:], outputs[1:], strict=True)
            }
            drawn = worker.drawn() if is_whole else ""
            transform = np.array(worker.result.transform).reshape(3, 3)
            chain.warn(worker.run(outputs), image.path)
            pixels = self._without_batch_axis(outputs[0], worker)
            return Sample(pixels, others, drawn, transform), worker.result.dtype

    def _without_batch_axis(self, pixels: Array, worker: Worker) -> Array:
        if not self._chain.info.ends_in_tensorize and worker.result.channels == 1:
            return pixels[0, :, :, 0]
        # Unless they are nested, the first axis of patches or tiles counts those.
        if worker.result.format == ND and pixels.ndim in (2, 4):
            return pixels
        return pixels[0, ...]


def _draw_from(
    seed: int | None, epoch: int | None, key: str | int | None, path: str | None
) -> tuple[int, int, str]:
    if seed is None and epoch is None and key is None:
        # Python seeds this module anew after a fork, and PyTorch for each worker and epoch.
        return random.getrandbits(64), 0, ""
    seed, epoch = check_uint64("seed", seed or 0), check_uint64("epoch", epoch or 0)
    if key is None:
        key = os.path.basename(path or "")
    return seed, epoch, key if isinstance(key, str) else str(operator.index(key))
