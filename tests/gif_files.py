"""GIF files block by block, since Pillow chooses a frame's place, table and disposal itself."""

import struct

import numpy as np

KEEP, CLEAR, RESTORE = 1, 2, 3
COLORS = np.random.default_rng(0).integers(0, 256, (128, 3), dtype=np.uint8)


def coded(indices):
    """Codes of one byte each: the table is cleared before it needs longer ones."""
    runs = [indices[at : at + 100] for at in range(0, len(indices), 100)]
    codes = b"".join(b"\x80" + run for run in runs) + b"\x81"
    pieces = [codes[at : at + 255] for at in range(0, len(codes), 255)]
    return b"\7" + b"".join(bytes([len(piece)]) + piece for piece in pieces) + b"\0"


def frame(indices, at=(0, 0), disposal=KEEP, clear=None, colors=None, interlaced=False):
    """`indices` are below 128, and `clear` is the transparent one."""
    height, width = indices.shape
    control = bytes([0x21, 0xF9, 4, disposal << 2 | (clear is not None), 10, 0, clear or 0, 0])
    flags = (0 if colors is None else 0x86) | interlaced << 6
    if interlaced:
        indices = np.concatenate([indices[::8], indices[4::8], indices[2::4], indices[1::2]])
    table = b"" if colors is None else colors.tobytes()
    head = b"," + struct.pack("<4HB", *at, width, height, flags)
    return control + head + table + coded(indices.tobytes())


def gif(width, height, *blocks, colors=COLORS):
    screen = struct.pack("<2H3B", width, height, 0 if colors is None else 0xF6, 0, 0)
    return (
        b"GIF89a" + screen + (b"" if colors is None else colors.tobytes()) + b"".join(blocks) + b";"
    )
