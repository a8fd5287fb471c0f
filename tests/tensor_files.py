"""A plain reader and writer of .safetensors, in which bf16 travels as uint16."""

import json
from pathlib import Path

import numpy as np

from handmade import safetensors_of_header

DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "U8": "u1"}
DTYPES |= {"I8": "i1", "I32": "<i4"}


def save_safetensors(path, **tensors):
    header, data = {}, b""
    for key, array in tensors.items():
        dtype = next(name for name, code in DTYPES.items() if array.dtype == code)
        offsets = [len(data), len(data) + array.nbytes]
        header[key] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    Path(path).write_bytes(safetensors_of_header(header, data))


def load_safetensors(path):
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header, data = json.loads(content[8:start]), content[start:]
    header.pop("__metadata__", None)
    return {
        key: np.frombuffer(data[slice(*entry["data_offsets"])], DTYPES[entry["dtype"]]).reshape(
            entry["shape"]
        )
        for key, entry in header.items()
    }


def to_bf16(array):
    """Cuts the low bits off."""
    return (array.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)


def from_bf16(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)
