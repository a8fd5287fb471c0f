"""Files put together byte by byte, in the variants that Pillow cannot write."""

import json
import struct
import zlib

import numpy as np


def pack_rows(samples, bits):
    """Rows of samples, high bit first, each filled up to a whole byte."""
    places = np.arange(bits - 1, -1, -1)
    rows = samples.reshape(len(samples), -1, 1).astype(np.uint32) >> places & 1
    return np.packbits(rows.reshape(len(samples), -1), axis=1)


def scaled(samples, maximum):
    """Samples from 0 to `maximum`, on the full range of the smallest type that holds them."""
    dtype = np.uint8 if maximum < 256 else np.uint16
    return np.rint(samples / maximum * np.iinfo(dtype).max).astype(dtype)


def bmp_rows(rows, top_down=False):
    rows = [row.tobytes() for row in (rows if top_down else rows[::-1])]
    return b"".join(row + bytes(-len(row) % 4) for row in rows)


def bmp(width, height, bits, data, version=40, compression=0, palette=(), masks=()):
    if version == 12:
        info = struct.pack("<IHHHH", version, width, height, 1, bits)
    else:
        fields = (version, width, height, 1, bits, compression, len(data), 0, 0, len(palette), 0)
        info = struct.pack(f"<IiiHHIIiiII{len(masks)}I", *fields, *masks).ljust(version, b"\0")
        info = info if version == 40 else info[:version]
    info += b"".join(bytes([b, g, r, 0])[: 3 if version == 12 else 4] for r, g, b in palette)
    offset = 14 + len(info)
    return b"BM" + struct.pack("<III", offset + len(data), 0, offset) + info + data


def tiff_values(values, order):
    if isinstance(values, bytes):
        return np.frombuffer(values + b"\0", np.uint8)
    values = np.ravel(values)
    return values.astype(order + ("f8" if values.dtype.kind == "f" else "u4"))


def tiff_of_blocks(blocks, tags, order="<", big=False):
    """The directory comes first. Tags map numbers to text (as bytes), or to arrays of numbers."""
    offsets_tag, sizes_tag = (324, 325) if 322 in tags else (273, 279)
    tags = {offsets_tag: [0] * len(blocks), sizes_tag: [len(block) for block in blocks], **tags}
    tags = {tag: tiff_values(values, order) for tag, values in sorted(tags.items())}
    word, room = ("Q", 8) if big else ("I", 4)
    head = b"II" if order == "<" else b"MM"
    if big:
        head += struct.pack(f"{order}HHHQQ", 43, 8, 0, 16, len(tags))
    else:
        head += struct.pack(f"{order}HIH", 42, 8, len(tags))
    arrays_start = len(head) + len(tags) * (4 + 2 * room) + room
    data_start = arrays_start + sum(v.nbytes for v in tags.values() if v.nbytes > room)
    starts = np.cumsum([data_start, *map(len, blocks[:-1])])
    tags[offsets_tag] = tiff_values(starts * [len(block) > 0 for block in blocks], order)

    arrays = b""
    for tag, values in tags.items():
        value, kind = values.tobytes(), {1: 2, 4: 4, 8: 12}[values.itemsize]
        if len(value) > room:
            value, arrays = struct.pack(order + word, arrays_start + len(arrays)), arrays + value
        head += struct.pack(f"{order}HH{word}", tag, kind, len(values)) + value.ljust(room, b"\0")
    return head + bytes(room) + arrays + b"".join(blocks)


def tiff(pixels, photometric, bits=None, planar=False, tile=None, rows=5, tags=None, **options):
    """Options: order, big, deflate (true by default), and omit (a value that needs no block)."""
    pixels = np.atleast_3d(pixels)
    height, width, samples = pixels.shape
    bits = bits or 8 * pixels.itemsize
    deflate = options.pop("deflate", True)
    omit = options.pop("omit", None)
    block_width, block_height = tile or (width, rows)
    if tile:
        pixels = np.pad(pixels, [(0, -height % block_height), (0, -width % block_width), (0, 0)])

    def encode(block):
        if omit is not None and np.array_equal(block, np.full_like(block, omit), equal_nan=True):
            return b""
        dtype = block.dtype.newbyteorder(options.get("order", "<"))
        data = (pack_rows(block, bits) if bits % 8 else block.astype(dtype)).tobytes()
        return zlib.compress(data, 1) if deflate else data

    blocks = [
        encode(plane[y : y + block_height, x : x + block_width])
        for plane in (np.split(pixels, samples, axis=2) if planar else [pixels])
        for y in range(0, height, block_height)
        for x in range(0, width, block_width)
    ]
    tags = {
        256: width,
        257: height,
        258: [bits] * samples,
        259: 8 if deflate else 1,
        262: photometric,
        277: samples,
        284: 2 if planar else 1,
        339: ["uif".index(pixels.dtype.kind) + 1] * samples,
        **({322: block_width, 323: block_height} if tile else {278: rows}),
        **(tags or {}),
    }
    return tiff_of_blocks(blocks, tags, **options)


def npy(header, data=b"", version=1):
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + data


def safetensors_of_header(header, data=b""):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(**tensors):
    header, data = {"__metadata__": {"format": "np"}}, b""
    for name, array in tensors.items():
        header[name] = {
            "dtype": f"{array.dtype.kind.upper()}{8 * array.itemsize}",
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    return safetensors_of_header(header, data)
