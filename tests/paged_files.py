"""Files of several pages or frames."""

import io
import struct

import numpy as np
from PIL import Image, ImageSequence

from image_files import saved


def paged(pages, file_format="TIFF", **options):
    first, *rest = (Image.fromarray(p) if isinstance(p, np.ndarray) else p for p in pages)
    return saved(first, file_format, save_all=True, append_images=rest, **options)


def pages_of(source):
    """As Pillow reads a path or bytes."""
    with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
        return [np.array(page) for page in ImageSequence.Iterator(image)]


def chained_tiff(directories):
    """Of (gray bytes, further tags), each stored raw before its directory. Tag 322 makes a tile."""
    data, link = bytearray(b"II*\0" + bytes(4)), 4
    for pixels, more in directories:
        height, width = pixels.shape
        blocks = {323: height, 324: len(data), 325: pixels.size}
        if 322 not in more:
            blocks = {273: len(data), 278: height, 279: pixels.size}
        tags = {256: width, 257: height, 258: 8, 259: 1, 262: 1, 277: 1, **blocks, **more}
        data += pixels.tobytes() + bytes(pixels.size % 2)
        struct.pack_into("<I", data, link, len(data))
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
        link = len(data)
        data += bytes(4)
    return bytes(data)


def riff_chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def triples(*values):
    return b"".join(value.to_bytes(3, "little") for value in values)


def animated_webp(width, height, frames):
    """Of (x, y, RGBA, whether it blends, whether it is cleared afterwards). x and y are even."""
    chunks = riff_chunk(b"VP8X", b"\x12\0\0\0" + triples(width - 1, height - 1))
    chunks += riff_chunk(b"ANIM", bytes(6))
    for x, y, pixels, blends, clears in frames:
        header = triples(x // 2, y // 2, pixels.shape[1] - 1, pixels.shape[0] - 1, 40)
        still = saved(pixels, "WEBP", lossless=True, exact=True)
        flags = bytes([clears + 2 * (not blends)])
        chunks += riff_chunk(b"ANMF", header + flags + still[still.index(b"VP8L") :])
    return riff_chunk(b"RIFF", b"WEBP" + chunks)
