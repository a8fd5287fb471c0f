"""AVIF and HEIC files, put together box by box around the coded pictures in data/coded."""

import re
import struct
from dataclasses import dataclass, field

import numpy as np

from support import ROOT

CODED = ROOT / "tests/data/coded"
WIDTH, HEIGHT = 72, 64


def scene(channels=3, bits=8, frame=0):
    """What the coded pictures show: blocks of 8x8 pixels, no two alike. HxW for one channel."""
    y, x, c = np.indices((HEIGHT, WIDTH, channels))
    values = (x // 8 * (397 + 64 * c) + y // 8 * (1151 - 90 * c) + 83 * c + 601 * frame) % (
        1 << bits
    )
    return values.squeeze().astype(np.uint8 if bits == 8 else np.uint16)


def widened(values, bits):
    """White stays white in 16 bits."""
    return values if bits == 8 else np.rint(values / (2**bits - 1) * 65535).astype(np.uint16)


def box(name, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), name.encode()) + b"".join(parts)


def full_box(name, *parts, version=0):
    return box(name, bytes([version, 0, 0, 0]), *parts)


def body_of(name, file):
    start = file.index(name.encode()) - 4
    return file[start + 8 : start + int.from_bytes(file[start : start + 4], "big")]


def size(width, height):
    return full_box("ispe", struct.pack(">II", width, height))


def turn(anticlockwise_quarters):
    return box("irot", bytes([anticlockwise_quarters]))


def mirror(left_to_right):
    return box("imir", bytes([left_to_right]))


def crop(x, y, width, height, of=(WIDTH, HEIGHT)):
    shifts = 2 * x + width - of[0], 2, 2 * y + height - of[1], 2
    return box("clap", struct.pack(">8i", width, 1, height, 1, *shifts))


def color_codes(primaries=1, transfer=13, matrix=0):
    return box("colr", b"nclx", struct.pack(">3HB", primaries, transfer, matrix, 0x80))


def profile(icc):
    return box("colr", b"prof", icc)


@dataclass
class Item:
    kind: str
    data: bytes
    properties: list = field(default_factory=list)
    references: dict = field(default_factory=dict)  # to items, by their place from 1
    is_hidden: bool = False


def hevc_picture(name, is_gray, bits):
    units = [unit.rstrip(b"\0") for unit in (CODED / f"{name}.hevc").read_bytes().split(b"\0\0\1")]
    sets = [unit for unit in units if unit and unit[0] >> 1 in (32, 33, 34)]
    config = bytes([1, 4, *bytes(11), 0xF0, 0, 0xFC, 0xFC if is_gray else 0xFF])
    config += bytes([0xF0 + bits, 0xF0 + bits, 0, 0, 3, len(sets)])
    config += b"".join(struct.pack(">BHH", unit[0] >> 1, 1, len(unit)) + unit for unit in sets)
    slices = [struct.pack(">I", len(unit)) + unit for unit in units if unit and unit[0] >> 1 < 32]
    return Item("hvc1", b"".join(slices), [box("hvcC", config)])


def picture(extension, name="rgb8", *properties, codes=None):
    """Lossless, and so exactly a scene()."""
    is_gray, bits = name.startswith("gray"), int(re.search(r"\d+", name)[0])
    if extension == "heic":
        item = hevc_picture(name, is_gray, bits)
    else:
        file = (CODED / f"{name}.avif").read_bytes()
        item = Item("av01", body_of("mdat", file), [box("av1C", body_of("av1C", file))])
    codes = codes or color_codes(matrix=6 if is_gray else 0)
    item.properties += [size(WIDTH, HEIGHT), codes, *properties]
    return item


def auxiliary(extension, name="gray8", urn="urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", of=(1,)):
    item = picture(extension, name, full_box("auxC", urn.encode(), b"\0"))
    item.references = {"auxl": of}
    return item


def exif(tiff_data, of=(1,)):
    return Item("Exif", b"\0\0\0\6Exif\0\0" + tiff_data, references={"cdsc": of})


def xmp(text):
    return Item("mime", text, references={"cdsc": [1]})


def grid(extension, width, height, *properties):
    """Two rows of two tiles, as items 2 to 5."""
    whole = Item("grid", struct.pack(">4B2H", 0, 0, 1, 1, width, height))
    whole.properties = [size(width, height), color_codes(), *properties]
    whole.references = {"dimg": [2, 3, 4, 5]}
    tile = picture(extension)
    tile.is_hidden = True
    return [whole, *[tile] * 4]


def meta_box(items, offset):
    entries, places, links, properties, associations = [], [], [], [], []
    for number, item in enumerate(items, 1):
        content = b"application/rdf+xml\0" if item.kind == "mime" else b""
        head = struct.pack(">4B2H4sx", 2, 0, 0, item.is_hidden, number, 0, item.kind.encode())
        entries.append(box("infe", head, content))
        places.append(struct.pack(">3H2I", number, 0, 1, offset, len(item.data)))
        offset += len(item.data)
        for name, to in item.references.items():
            links.append(box(name, struct.pack(f">{2 + len(to)}H", number, len(to), *to)))
        associations.append(struct.pack(">HB", number, len(item.properties)))
        for each in item.properties:
            properties.append(each)
            is_essential = each[4:8] in (b"hvcC", b"av1C", b"irot", b"imir", b"clap")
            associations[-1] += bytes([is_essential << 7 | len(properties)])
    count = struct.pack(">H", len(items))
    return full_box(
        "meta",
        full_box("hdlr", bytes(4), b"pict", bytes(13)),
        full_box("pitm", b"\0\1"),
        full_box("iinf", count, *entries),
        full_box("iref", *links) if links else b"",
        box("iprp", box("ipco", *properties), full_box("ipma", b"\0\0", count, *associations)),
        full_box("iloc", b"\x44\0", count, *places),
    )


def heif(extension, *items, brands=b""):
    """The first item is the primary one."""
    head = box("ftyp", extension.encode(), bytes(4), b"mif1", extension.encode(), brands)
    meta = meta_box(items, len(head) + len(meta_box(items, 0)) + 8)
    return head + meta + box("mdat", *(item.data for item in items))


def plain(extension, *properties):
    return heif(extension, picture(extension, "rgb8", *properties))
