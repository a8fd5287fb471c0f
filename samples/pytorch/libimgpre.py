"""The ctypes declarations of the package imgpre, under their first names."""

import sys
from pathlib import Path

# Last, so that an installed package comes before the checkout's.
sys.path.append(str(Path(__file__).resolve().parent.parent.parent / "src" / "python"))

from imgpre import Error as ImgpreError
from imgpre._arrays import MAX_RANK, NCHW, ND, NHWC
from imgpre._library import call, library
from imgpre._tensors import DTYPES, Bicubic, Executor, GroupNorm, Tensor, describe, run_operator
from imgpre._worker import Result

__all__ = [
    "DTYPES",
    "MAX_RANK",
    "NCHW",
    "ND",
    "NHWC",
    "Bicubic",
    "Executor",
    "GroupNorm",
    "ImgpreError",
    "Result",
    "Tensor",
    "call",
    "describe",
    "library",
    "run_operator",
]
