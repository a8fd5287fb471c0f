"""From whatever holds an image to the call that opens it."""

import ctypes
import io
import os
import pathlib
import sys
from ctypes import c_int, c_size_t, c_ssize_t, c_void_p
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ._arrays import DTYPES, F32, U8, U16, Array
from ._errors import DataError
from ._library import c_text


class _HasArray(Protocol):
    def __array__(self) -> Array: ...


class _HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> dict[str, Any]: ...


class _Readable(Protocol):
    def read(self) -> bytes: ...


Path = str | os.PathLike[str]
Source = Path | bytes | bytearray | memoryview | _Readable | _HasArray | _HasArrayInterface

_MAX_COLOR_CHANNELS = 4
_MAX_BANDS = 256
_PIXEL_DTYPES = {DTYPES[number]: number for number in (U8, U16, F32)}
_PLAIN_MODES = {"1", "L", "LA", "RGB", "RGBA", "F", "I;16", "I;16L", "I;16B", "I;16N"}


class _Pixels(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("stride", c_ssize_t),
        ("width", c_int),
        ("height", c_int),
        ("channels", c_int),
        ("dtype", c_int),
    ]


@dataclass
class Input:
    function: str
    arguments: tuple[object, ...]
    memory: object = None  # that the arguments point to
    path: str | None = None

    def repeatable(self) -> "Input":
        """One that can be opened twice, which a pipe cannot."""
        if self.path is None or not _is_pipe(self.path):
            return self
        return _from_bytes(pathlib.Path(self.path).read_bytes())


def _is_pipe(path: str) -> bool:
    try:
        return pathlib.Path(path).is_fifo()
    except OSError:
        return False  # and opening it will name the cause


def _from_bytes(data: bytes | bytearray | memoryview) -> Input:
    flat = np.frombuffer(data, np.uint8)
    return Input("imgpre_open_bytes", (c_void_p(flat.ctypes.data), c_size_t(flat.size)), flat)


def _from_array(array: Array) -> Input:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim == 3 and array.shape[0] <= _MAX_COLOR_CHANNELS < channels:
        raise DataError(f"an array of {array.shape} is not H x W x C; move the channels last")

    if array.dtype.kind == "f":
        array = array.astype(np.float32, copy=False)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))

    is_plain = array.ndim in (2, 3) and channels <= _MAX_BANDS and 0 < array.size < 2**31
    if not is_plain or array.dtype not in _PIXEL_DTYPES:
        # The .npy reader converts or refuses the rest, as it would a file.
        stream = io.BytesIO()
        np.save(stream, array, allow_pickle=False)
        return _from_bytes(stream.getbuffer())

    # Rows may lie anywhere, so a crop or a vertical flip needs no copy.
    row = array[0]
    if not (array.flags.aligned and row.flags.c_contiguous and abs(array.strides[0]) >= row.nbytes):
        array = array.copy(order="C")
    height, width = array.shape[:2]
    dtype = _PIXEL_DTYPES[array.dtype]
    pixels = _Pixels(array.ctypes.data, array.strides[0], width, height, channels, dtype)
    return Input("imgpre_open_pixels", (pixels,), array)


def _pillow_pixels(image: Any, is_mask: bool) -> Array:
    """What a file of this image would decode to."""
    mode = image.mode
    if mode == "I":  # also how older Pillows hold 16-bit gray
        values = np.asarray(image)
        narrow = values.astype(np.uint16)
        return narrow if np.array_equal(narrow, values) else values
    if is_mask and mode in ("P", "L", "RGB"):
        return np.asarray(image)
    if mode == "La" or (mode == "L" and "transparency" in image.info):
        return np.asarray(image.convert("LA"))
    has_clear_color = mode in ("P", "RGB") and "transparency" in image.info
    if has_clear_color or mode in ("PA", "RGBa") or (mode == "P" and image.palette.mode == "RGBA"):
        return np.asarray(image.convert("RGBA"))
    return np.asarray(image if mode in _PLAIN_MODES else image.convert("RGB"))


def _is_instance(source: object, module: str, class_name: str) -> bool:
    """Imports nothing: whoever has an instance has imported its module."""
    return isinstance(source, getattr(sys.modules.get(module), class_name, ()))


def as_input(source: Any, is_mask: bool) -> Input:
    if isinstance(source, str | os.PathLike):
        return Input("imgpre_open_file", (c_text(source),), path=os.fsdecode(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return _from_bytes(source)
    if _is_instance(source, "PIL.Image", "Image"):
        return _from_array(_pillow_pixels(source, is_mask))
    if _is_instance(source, "torch", "Tensor"):
        has_channels_first = source.ndim == 3 and source.shape[0] <= _MAX_COLOR_CHANNELS
        return _from_array((source.permute(1, 2, 0) if has_channels_first else source).numpy())
    if hasattr(source, "__array__") or hasattr(source, "__array_interface__"):
        return _from_array(np.asarray(source))
    if hasattr(source, "read"):
        return _from_bytes(source.read())
    raise TypeError(
        "an image is a path, bytes, an open file, an array or a Pillow image, "
        f"not {type(source).__name__}"
    )
