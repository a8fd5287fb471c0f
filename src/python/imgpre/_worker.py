"""A parsed chain, and the workers that take one image at a time through it."""

import ctypes
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64

from ._arrays import MAX_ARRAYS, Array, CArray
from ._errors import Error, ImgpreWarning, WarningTexts
from ._library import Handle, c_text, call, library
from ._sources import Input

_LONGEST_NAME = 400


class _ChainInfo(ctypes.Structure):
    _fields_ = [
        ("recipe", c_char_p),
        ("warning", c_char_p),
        ("model_class", c_char_p),
        ("is_random", c_bool),
        ("is_mask", c_bool),
        ("ends_in_tensorize", c_bool),
    ]


library.imgpre_chain_describe.restype = POINTER(_ChainInfo)
library.imgpre_run_warnings.restype = c_char_p


class Result(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("width", c_int),
        ("height", c_int),
        ("channels", c_int),
        ("dtype", c_int),
        ("format", c_int),
        ("source_width", c_int),
        ("source_height", c_int),
        ("transform", c_double * 9),
    ]


class Worker:
    """For one thread at a time. `result` and `arrays` describe the open image."""

    def __init__(self, threads: int) -> None:
        self.handle = Handle("imgpre_worker_new", "imgpre_worker_free", threads)
        self.result = Result()
        self.arrays: list[CArray] = []
        self._all_arrays = (CArray * MAX_ARRAYS)()

    def open(self, chain: Handle, image: Input) -> None:
        count = c_int()
        call(image.function, self.handle, chain, *image.arguments, self.result)
        call("imgpre_describe_arrays", self.handle, self._all_arrays, byref(count))
        self.arrays = self._all_arrays[: count.value]

    def seed(self, seed: int, epoch: int, key: str) -> None:
        call("imgpre_worker_seed", self.handle, c_uint64(seed), c_uint64(epoch), c_text(key))

    def drawn(self) -> str:
        text = c_char_p()
        call("imgpre_describe_draws", self.handle, byref(text))
        return os.fsdecode(text.value or b"")

    def run(self, outputs: Sequence[Array]) -> list[str]:
        """Fills contiguous arrays, the pixels first, and gives the warnings."""
        for array, out in zip(self.arrays, outputs, strict=False):
            array.data, array.size = out.ctypes.data, out.nbytes
        call("imgpre_run_arrays", self.handle, self._all_arrays, len(outputs))
        return os.fsdecode(library.imgpre_run_warnings(self.handle) or b"").splitlines()


class ParsedChain:
    def __init__(self, text: str) -> None:
        self.handle = Handle("imgpre_chain_parse", "imgpre_chain_free", c_text(text))
        self.info: _ChainInfo = library.imgpre_chain_describe(self.handle).contents
        if self.info.warning:
            warnings.warn(os.fsdecode(self.info.warning), ImgpreWarning, stacklevel=3)
        # By their threads. Taking one needs no lock, which a fork could leave held for good.
        self._idle: dict[int, list[Worker]] = {}
        self._warning_texts = WarningTexts()

    @contextmanager
    def worker(self, threads: int, name: str | None = None) -> Iterator[Worker]:
        """Lends one, and puts the image's name before the message of any failure."""
        idle = self._idle.setdefault(threads, [])
        try:
            worker = idle.pop()
        except IndexError:
            worker = Worker(threads)
        try:
            yield worker
        except Error as error:
            if name is not None:
                error.args = (f"{_shortened(name)}: {error}",)
            raise
        finally:
            library.imgpre_close(worker.handle)
            idle.append(worker)

    def warn(self, lines: Sequence[str], name: str | None) -> None:
        """Blames the caller of the public method that has called this one's caller."""
        for line in lines:
            warnings.warn(self._warning_texts.of(name, line), ImgpreWarning, stacklevel=4)


def _shortened(name: str) -> str:
    """A text that was taken for a path may be a whole image, in base64."""
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."
