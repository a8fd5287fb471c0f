"""For the JPEG and PNG tests: EXIF data, and PNG files that no library would write."""

import io
import struct
import zlib

import numpy as np

from image_files import convert, opened
from support import run

# What turns stored pixels upright, by EXIF orientation.
UPRIGHT = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}

PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def read_and_warning(data, *options):
    """The pixels that imgpre reads from a file's bytes, and what it said."""
    result = run("convert", *options, "-f", "npy", stdin=data)
    return np.load(io.BytesIO(result.stdout)), result.stderr


def recode(data, extension, *options):
    """What imgpre writes for a file's bytes, opened by Pillow."""
    return opened(convert(data, extension, *options))


def exif_data(orientation, order="<", dpi=None):
    """TIFF data in which another entry stands before the orientation."""
    entries = [struct.pack(order + "HHI4s", 271, 2, 4, b"cam\0")]
    entries.append(struct.pack(order + "HHIHH", 274, 3, 1, orientation, 0))
    values = b""
    for tag, value in zip([282, 283], dpi or [], strict=False):
        entries.append(struct.pack(order + "HHII", tag, 5, 1, 8 + len(values)))
        values += struct.pack(order + "II", value * 10, 10)
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(values))
    return header + values + struct.pack(order + "H", len(entries)) + b"".join(entries) + bytes(4)


def png_chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_rows(samples, bits=None, interlaced=False):
    """Unfiltered rows, each after its filter byte."""
    rows = []
    for x, y, x_step, y_step in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[y::y_step, x::x_step]:
            if bits and bits < 8:
                row = np.packbits(np.unpackbits(row[:, None], axis=1)[:, 8 - bits :])
            if row.size:
                rows.append(b"\0" + row.astype(row.dtype.newbyteorder(">")).tobytes())
    return b"".join(rows)


def png_file(
    samples, bits=None, interlaced=False, palette=None, before=b"", after=b"", pixels=None
):
    """`before` and `after` are chunks around `pixels`, the IDAT chunks."""
    height, width, channels = np.atleast_3d(samples).shape
    colour_type = PNG_COLOUR_TYPES[channels] if palette is None else 3
    depth = bits or 8 * samples.itemsize
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    if palette is not None:
        before = png_chunk(b"PLTE", palette.tobytes()) + before
    if pixels is None:
        pixels = png_chunk(b"IDAT", zlib.compress(png_rows(samples, bits, interlaced), 1))
    chunks = [png_chunk(b"IHDR", header), before, pixels, after, png_chunk(b"IEND")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
