"""The library's dtypes in NumPy, and arrays that other frameworks can take without a copy."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

U8, U16, F32, F16, BF16, I64, I8, I32 = range(1, 9)
ND, NCHW, NHWC = range(3)
MAX_RANK = 8
MAX_ARRAYS = 16

DTYPES: dict[int, np.dtype[Any]] = {
    U8: np.dtype(np.uint8),
    U16: np.dtype(np.uint16),
    F32: np.dtype(np.float32),
    F16: np.dtype(np.float16),
    BF16: np.dtype(np.uint16),  # NumPy has no bf16, so its bits stand for it
    I64: np.dtype(np.int64),
    I8: np.dtype(np.int8),
    I32: np.dtype(np.int32),
}

# JAX copies an array that is aligned to less.
_ALIGNMENT = 64


class CArray(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("size", ctypes.c_size_t),
        ("shape", ctypes.c_int64 * MAX_RANK),
        ("rank", ctypes.c_int),
        ("dtype", ctypes.c_int),
        ("is_ragged", ctypes.c_bool),
    ]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self.shape[: self.rank])


def empty(shape: Sequence[int], dtype: int) -> Array:
    """An aligned array of one of the library's dtypes, with any contents."""
    size = math.prod(shape) * DTYPES[dtype].itemsize
    block = np.empty(size + _ALIGNMENT, np.uint8)
    return np.ndarray(shape, DTYPES[dtype], block, -block.ctypes.data % _ALIGNMENT)
