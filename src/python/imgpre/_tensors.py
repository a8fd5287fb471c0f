"""ctypes declarations for imgpre_tensor.h, over PyTorch's tensors."""

import ctypes
from ctypes import POINTER, c_bool, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p

import torch

from ._arrays import BF16, F16, F32, I8, MAX_RANK, ND, U8, U16
from ._errors import ArgumentError
from ._library import call, library

DTYPES = {
    torch.uint8: U8,
    torch.uint16: U16,
    torch.float32: F32,
    torch.float16: F16,
    torch.bfloat16: BF16,
    torch.int8: I8,
}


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


def describe(tensor: torch.Tensor | None, format: int = ND) -> "ctypes._Pointer[Tensor] | None":
    """Points at the tensor's own storage, with its strides and offset."""
    if tensor is None:
        return None
    if tensor.dtype not in DTYPES or tensor.dim() > MAX_RANK:
        raise ArgumentError(f"imgpre takes no tensors of {tensor.dtype} with rank {tensor.dim()}")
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
