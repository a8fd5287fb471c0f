"""Small photos with the metadata that phones write."""

import struct

from image_files import saved
from jpeg_png_files import png_chunk
from support import noise

PHOTO = noise(40, 24)
MAKE, ORIENTATION, PHOTO_DIRECTORY, GPS, TAKEN, PIXEL_WIDTH = 271, 274, 34665, 34853, 36867, 40962
THUMBNAIL = saved(noise(8, 8), "JPEG")
XMP = (
    b'<x:xmpmeta><rdf:Description tiff:Orientation="6" dc:creator="Ann">'
    b"<xmp:Thumbnails>stale</xmp:Thumbnails></rdf:Description></x:xmpmeta>"
)


def directory(order, entries, link=0):
    packed = [struct.pack(order + "HHI", *entry[:3]) + entry[3] for entry in entries]
    return struct.pack(order + "H", len(packed)) + b"".join(packed) + struct.pack(order + "I", link)


def phone_exif(order):
    """Turned a quarter, with a directory about the photo, and a thumbnail at the end."""

    def long(value):
        return struct.pack(order + "I", value)

    first = [
        (MAKE, 2, 4, b"cam\0"),
        (ORIENTATION, 3, 1, struct.pack(order + "HH", 6, 0)),
        (PHOTO_DIRECTORY, 4, 1, long(50)),
    ]
    return (
        (b"II*\0" if order == "<" else b"MM\0*")
        + long(8)
        + directory(order, first, link=100)
        + directory(order, [(TAKEN, 2, 20, long(80)), (PIXEL_WIDTH, 4, 1, long(40))])
        + b"2020:01:02 03:04:05\0"
        + directory(order, [(513, 4, 1, long(130)), (514, 4, 1, long(len(THUMBNAIL)))])
        + THUMBNAIL
    )


def with_segments(data, *segments):
    packed = [struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in segments]
    return data[:2] + b"".join(packed) + data[2:]


def with_chunks(data, *chunks):
    return data[:-12] + b"".join(png_chunk(*chunk) for chunk in chunks) + data[-12:]


def phone_photo(name, order="<"):
    exif = phone_exif(order)
    if name == "JPEG":
        xmp = b"http://ns.adobe.com/xap/1.0/\0" + XMP
        return with_segments(saved(PHOTO, name), (0xE1, b"Exif\0\0" + exif), (0xE1, xmp))
    if name == "PNG":
        xmp = b"XML:com.adobe.xmp\0\0\0\0\0" + XMP
        return with_chunks(saved(PHOTO, name), (b"eXIf", exif), (b"iTXt", xmp))
    return saved(PHOTO, name, exif=exif, xmp=XMP, lossless=True)
