"""Finds libimgpre and calls it. ctypes releases the GIL for the length of each call."""

import ctypes
import operator
import os
import weakref
from pathlib import Path

from ._errors import ArgumentError, error_for

_SONAME = "libimgpre.so.1"
_MAX_THREADS = 1024


def _load() -> ctypes.CDLL:
    """The one that IMGPRE_LIBRARY names, or else the wheel's own, or else the system's."""
    bundled = Path(__file__).with_name(_SONAME)
    name = os.environ.get("IMGPRE_LIBRARY") or (str(bundled) if bundled.exists() else _SONAME)
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        raise ImportError(f"imgpre cannot load its library, {name}: {error}") from None


library = _load()
library.imgpre_version.restype = ctypes.c_char_p


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status, and raises its failure.

    Structures go by address, and the error is added. A plain int is passed as a C int, so wrap
    sizes, addresses and 64-bit numbers in their ctypes.
    """
    message = (ctypes.c_char * 1024)()
    passed = [ctypes.byref(a) if isinstance(a, ctypes.Structure) else a for a in arguments]
    status = getattr(library, name)(*passed, message)
    if status != 0:
        raise error_for(status, message.value.decode(errors="backslashreplace"))


def c_text(text: str | os.PathLike[str]) -> bytes:
    """A path or a chain as C takes it, which would silently end it at a NUL."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ArgumentError(f"{text!r} holds a NUL character")
    return encoded


def check_threads(threads: int) -> int:
    if not 1 <= operator.index(threads) <= _MAX_THREADS:
        raise ArgumentError(f"threads must be from 1 to {_MAX_THREADS}")
    return int(threads)


def check_uint64(name: str, number: int) -> int:
    """ctypes would wrap it round."""
    if not 0 <= operator.index(number) < 2**64:
        raise ArgumentError(f"{name} must be from 0 to 2**64 - 1")
    return int(number)


class Handle(ctypes.c_void_p):
    """An object of the library, which `make` gives in its last argument and `free` frees."""

    def __init__(self, make: str, free: str, *arguments: object) -> None:
        super().__init__()
        call(make, *arguments, ctypes.byref(self))
        self.close = weakref.finalize(self, getattr(library, free), ctypes.c_void_p(self.value))
        # A daemon thread may still be using it while the interpreter exits.
        self.close.atexit = False  # type: ignore[misc]
