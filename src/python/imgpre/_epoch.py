"""An epoch of the library's loader, and the memory that it has been given."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from ._arrays import DTYPES, Array, CArray
from ._errors import Error
from ._library import Handle, call, library

END, TIMEOUT, COUNT, BATCH, FAILURE, WARNING, WANTS_MEMORY, WANTS_ITEM = range(8)

# Python handles Ctrl-C only between calls.
_LONGEST_WAIT_MS = 50


class LoaderInfo(ctypes.Structure):
    _fields_ = [
        ("classes", POINTER(c_char_p)),
        ("class_count", c_size_t),
        ("warnings", c_char_p),
        ("fingerprint", c_uint64),
        ("reads_headers", c_bool),
    ]


class CBatch(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("names", POINTER(c_char_p)),
        ("suffixes", POINTER(c_char_p)),
        ("drawn", POINTER(c_char_p)),
        ("arrays", POINTER(CArray)),
        ("array_count", c_int),
        ("is_repeat", c_bool),
    ]


PLACE_KEYS = ("epoch", "batch", "item", "result")


class Place(ctypes.Structure):
    _fields_ = [(key, c_uint64) for key in PLACE_KEYS]


class Event(ctypes.Structure):
    _fields_ = [
        ("kind", c_int),
        ("status", c_int),
        ("number", c_uint64),
        ("name", c_char_p),
        ("message", c_char_p),
        ("batch", POINTER(CBatch)),
        ("place", Place),
    ]


library.imgpre_loader_describe.restype = POINTER(LoaderInfo)


class _Open:
    """What must last until the threads have stopped."""

    def __init__(self, loader: Handle) -> None:
        self.loader = loader
        self.handle = c_void_p()
        self.blocks: dict[int, Array] = {}
        self.process = os.getpid()
        self.lock = threading.Lock()  # another thread may close it, as the interpreter exits

    def close(self) -> None:
        # A fork's child has none of the threads, and perhaps a lock that is held for good.
        if self.process == os.getpid():
            with self.lock:
                handle, self.handle = self.handle, c_void_p()
                library.imgpre_epoch_close(handle)
        self.blocks.clear()


class Epoch:
    """It meets the library's requests with `allocate` and `find_item`."""

    def __init__(
        self,
        loader: Handle,
        place: Place,
        turn: tuple[int, int],
        allocate: Callable[[int], Array],
        find_item: Callable[[int], Array | None],
    ) -> None:
        self._allocate, self._find_item = allocate, find_item
        self._open = _Open(loader)
        self.close = weakref.finalize(self, self._open.close)
        call("imgpre_epoch_open", loader, place, *turn, ctypes.byref(self._open.handle))

    @property
    def is_inherited(self) -> bool:
        return self._open.process != os.getpid()

    def _call(self, name: str, *arguments: object) -> None:
        with self._open.lock:
            if not self._open.handle:
                raise Error("the epoch is closed")
            call(name, self._open.handle, *arguments)

    def next(self) -> Event:
        """The next that is no request. It is valid until the next call."""
        pointer = POINTER(Event)()
        while True:
            self._call("imgpre_epoch_next", _LONGEST_WAIT_MS, ctypes.byref(pointer))
            event = pointer.contents
            if event.kind == WANTS_MEMORY:
                self._give_memory(self._allocate(event.number))
            elif event.kind == WANTS_ITEM:
                self._give_item(self._find_item(event.number))
            elif event.kind != TIMEOUT:
                return event

    def _give_memory(self, block: Array) -> None:
        start = block.ctypes.data
        for other, given in self._open.blocks.items():
            if start < other + given.size and other < start + block.size:
                raise Error("allocate gave memory that a batch in the making still has")
        self._open.blocks[start] = block
        self._call("imgpre_epoch_give_memory", c_void_p(start))

    def _give_item(self, data: Array | None) -> None:
        address, size = (None, 0) if data is None else (data.ctypes.data, data.size)
        self._call("imgpre_epoch_give_item", c_void_p(address), c_size_t(size))

    def take_arrays(self, batch: CBatch) -> dict[str, Any]:
        arrays = {}
        for array in batch.arrays[: batch.array_count]:
            block = self._open.blocks.pop(array.data)
            arrays[array.name.decode()] = np.ndarray(array.sizes, DTYPES[array.dtype], block)
        return arrays
