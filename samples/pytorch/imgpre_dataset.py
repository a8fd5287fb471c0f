"""A Dataset that runs an imgpre chain on image files."""

import os
import threading
import weakref
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p

import torch
from libimgpre import DTYPES, NCHW, ImgpreError, Result, call, library
from torch.utils.data import Dataset

Path = str | os.PathLike[str]

_TORCH_DTYPES = {number: dtype for dtype, number in DTYPES.items()}


class _Worker:
    def __init__(self) -> None:
        self.handle = c_void_p()
        call("imgpre_worker_new", 1, byref(self.handle))
        weakref.finalize(self, library.imgpre_worker_free, self.handle)


class Chain:
    """Steps as typed on the command line. Threads may share it, and it can be pickled."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._handle = c_void_p()
        self._this_thread = threading.local()
        call("imgpre_chain_parse", os.fsencode(text), byref(self._handle))
        weakref.finalize(self, library.imgpre_chain_free, self._handle)

    def __reduce__(self) -> tuple[type["Chain"], tuple[str]]:
        return Chain, (self._text,)

    def __call__(self, path: Path) -> torch.Tensor:
        """C x H x W after tensorize; H x W x C without it, or with --layout nhwc."""
        if not hasattr(self._this_thread, "worker"):
            self._this_thread.worker = _Worker()
        try:
            return self._run(self._this_thread.worker.handle, path)
        except ImgpreError as error:
            raise ImgpreError(f"{os.fspath(path)}: {error}") from None

    def _run(self, worker: c_void_p, path: Path) -> torch.Tensor:
        result = Result()
        call("imgpre_open_file", worker, self._handle, os.fsencode(path), result)
        size = result.height, result.width
        shape = (result.channels, *size) if result.format == NCHW else (*size, result.channels)
        out = torch.empty(shape, dtype=_TORCH_DTYPES[result.dtype], device="cpu")
        call("imgpre_run", worker, c_void_p(out.data_ptr()), c_size_t(out.nbytes))
        return out


class ImageDataset(Dataset[tuple[torch.Tensor, int]]):
    """Pairs of a preprocessed image and its label, from pairs of a path and a label."""

    def __init__(self, chain: str, items: Sequence[tuple[Path, int]]) -> None:
        self.chain = Chain(chain)
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        path, label = self.items[index]
        return self.chain(path), label
