"""ctypes declarations for imgpre.h and imgpre_tensor.h. IMGPRE_LIBRARY names the library."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p

import torch

MAX_RANK = 8
ND, NCHW, NHWC = range(3)
DTYPES = {torch.uint8: 1, torch.uint16: 2, torch.float32: 3, torch.float16: 4, torch.bfloat16: 5}
DTYPES[torch.int8] = 7

library = ctypes.CDLL(os.environ.get("IMGPRE_LIBRARY", "libimgpre.so.1"))


class ImgpreError(RuntimeError):
    """A call failed, with the library's message."""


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


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("offset", c_int64),
        ("shape", c_int64 * MAX_RANK),
        ("strides", c_int64 * MAX_RANK),
        ("rank", c_int),
        ("dtype", c_int),
        ("format", c_int),
    ]


class Executor(ctypes.Structure):
    _fields_ = [("workspace_size", c_size_t), ("opaque", c_uint64 * 255)]


class GroupNorm(ctypes.Structure):
    _fields_ = [
        ("x", POINTER(Tensor)),
        ("gamma", POINTER(Tensor)),
        ("beta", POINTER(Tensor)),
        ("n", c_int64),
        ("c", c_int64),
        ("hxw", c_int64),
        ("groups", c_int64),
        ("eps", c_double),
        ("unbiased", c_bool),
    ]


class Bicubic(ctypes.Structure):
    _fields_ = [
        ("x", POINTER(Tensor)),
        ("height", c_int64),
        ("width", c_int64),
        ("scale_height", c_double),
        ("scale_width", c_double),
        ("align_corners", c_bool),
    ]


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status. Structures go by address; the error is added."""
    message = (c_char * 1024)()
    passed = (ctypes.byref(a) if isinstance(a, ctypes.Structure) else a for a in arguments)
    if getattr(library, name)(*passed, message) != 0:
        raise ImgpreError(message.value.decode(errors="backslashreplace"))


def describe(tensor: torch.Tensor | None, format: int = ND) -> "ctypes._Pointer[Tensor] | None":
    """Points at the tensor's own storage, with its strides and offset."""
    if tensor is None:
        return None
    if tensor.dtype not in DTYPES or tensor.dim() > MAX_RANK:
        raise ImgpreError(f"imgpre takes no tensors of {tensor.dtype} with rank {tensor.dim()}")
    return ctypes.pointer(
        Tensor(
            data=tensor.untyped_storage().data_ptr(),
            offset=tensor.storage_offset(),
            shape=tuple(tensor.shape),
            strides=tensor.stride(),
            rank=tensor.dim(),
            dtype=DTYPES[tensor.dtype],
            format=format,
        )
    )


def run_operator(name: str, args: ctypes.Structure, *outputs: object, threads: int) -> None:
    """Both phases, with a workspace from PyTorch's allocator."""
    executor = Executor()
    call(f"imgpre_{name}_prepare", args, *outputs, threads, executor)
    workspace = torch.empty(executor.workspace_size, dtype=torch.uint8, device="cpu")
    library.imgpre_execute(ctypes.byref(executor), c_void_p(workspace.data_ptr()))
