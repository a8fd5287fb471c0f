"""--in-place keeps what the original held, or refuses."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from handmade import bmp, bmp_rows, tiff
from image_files import opened, saved
from phone_photos import (
    GPS,
    MAKE,
    ORIENTATION,
    PHOTO,
    PHOTO_DIRECTORY,
    PIXEL_WIDTH,
    TAKEN,
    THUMBNAIL,
    phone_photo,
    with_chunks,
    with_segments,
)
from support import assert_same, noise, npy_bytes, run

GRAY, RGB = 1, 2
GEO_TAGS = {33550: [0.5, 0.5, 0.0], 33922: [0.0, 0, 0, 4e5, 5e6, 0], 34737: b"WGS 84|"}


def rewritten(data, chain, folder, status=0):
    """The file's bytes afterwards, and what was said."""
    path = Path(folder) / "original"
    path.write_bytes(data)
    said = run(*chain.split(), "--in-place", path, status=status).stderr
    return path.read_bytes(), said


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP"])
def test_exif_and_xmp_are_kept_and_put_right(name, order, tmp_path):
    data, _ = rewritten(phone_photo(name, order), "resize --size 12x20", tmp_path)
    image = opened(data)
    exif = image.getexif()
    assert (image.format, image.size, exif[MAKE], exif[ORIENTATION]) == (name, (12, 20), "cam", 1)
    assert exif.get_ifd(PHOTO_DIRECTORY) == {TAKEN: "2020:01:02 03:04:05", PIXEL_WIDTH: 12}
    assert b'tiff:Orientation="1" dc:creator="Ann"' in data
    assert THUMBNAIL[-40:] not in data and b"stale" not in data


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP"])
def test_an_orientation_that_is_not_applied_stays(name, tmp_path):
    data, _ = rewritten(phone_photo(name), "gray --no-orient", tmp_path)
    assert (opened(data).size, opened(data).getexif()[ORIENTATION]) == ((40, 24), 6)
    assert b'tiff:Orientation="6"' in data


def test_a_new_file_gets_no_private_data():
    data = run("convert", "-f", "jpg", stdin=phone_photo("JPEG")).stdout
    assert b"2020:01:02" not in data and b"Ann" not in data


def test_iptc_comments_and_a_motion_photos_video_are_kept(tmp_path):
    def resource(number, body):
        return b"8BIM" + struct.pack(">HHI", number, 0, len(body)) + body + bytes(len(body) % 2)

    caption, video = b"\x1c\x02\x78\x00\x04quay", b"\0\0\0\x18ftypmp42\xff\xd9more"
    resources = b"Photoshop 3.0\0" + resource(1036, b"small") + resource(1028, caption)
    segments = [(0xED, resources), (0xFE, b"a comment"), (0xE7, b"the maker's")]
    original = with_segments(saved(PHOTO, "JPEG", progressive=True), *segments) + video
    data, _ = rewritten(original, "gray", tmp_path)
    assert opened(data).info["photoshop"] == {1028: caption}
    assert (opened(data).info["comment"], opened(data).app["APP7"]) == (
        b"a comment",
        b"the maker's",
    )
    assert data.endswith(b"\xff\xd9" + video)


def test_png_text_and_gamma_are_kept(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "a prompt")
    text.add_text("Comment", "long " * 99, zip=True)
    text.add_itxt("Title", "Ålesund", lang="no")
    text.add(b"gAMA", struct.pack(">I", 50000))
    original = saved(PHOTO, "PNG", pnginfo=text, dpi=(300, 300))
    image = opened(rewritten(original, "flip --vertical", tmp_path)[0])
    assert image.info == opened(original).info and len(image.info) == 5


def test_what_follows_a_pngs_end_is_kept(tmp_path):
    data, _ = rewritten(saved(PHOTO, "PNG") + b"an editor's layers", "flip --vertical", tmp_path)
    assert data.endswith(b"IEND\xae\x42\x60\x82an editor's layers")
    assert_same(np.asarray(opened(data)), PHOTO[::-1])


@pytest.mark.parametrize("name", ["PNG", "BMP", "TIFF"])
def test_a_palette_does_not_go_in_silence(name, tmp_path):
    labels = Image.fromarray(PHOTO).quantize(4)
    labels.save(tmp_path / "labels", name)
    original = (tmp_path / "labels").read_bytes()
    assert "label images need --mask" in rewritten(original, "flip --vertical", tmp_path)[1]
    data, said = rewritten(original, "flip --vertical --mask", tmp_path, int(name == "TIFF"))
    if name == "TIFF":
        assert data == original and "would lose its palette" in said
        return
    assert "warning" not in said
    assert_same(np.asarray(opened(data)), np.asarray(labels)[::-1])
    assert opened(data).getpalette()[:12] == labels.getpalette()[:12]


def test_a_lossless_webp_stays_lossless(tmp_path):
    data, _ = rewritten(saved(PHOTO, "WEBP", lossless=True), "flip --vertical", tmp_path)
    assert_same(np.asarray(opened(data)), PHOTO[::-1])


@pytest.mark.parametrize("layout", [{}, {"order": ">"}, {"big": True, "tile": (16, 16)}])
def test_tiff_tags_are_kept(layout, tmp_path):
    tags = {**GEO_TAGS, 270: b"a scene", 42113: b"0", 65000: [1, 2, 3], 700: b"<x>Ann</x>"}
    pixels = noise(40, 24, 1, np.uint16)
    original = tiff(pixels, GRAY, tags=tags, **layout)
    data, _ = rewritten(original, "convert", tmp_path)
    before, after = opened(original), opened(data)
    assert all(after.tag_v2[tag] == before.tag_v2[tag] for tag in tags if tag != 700)
    assert b"<x>Ann</x>" in after.tag_v2[700]
    assert np.array_equal(after, pixels)


def test_a_tiffs_exif_directories_are_kept(tmp_path):
    original = saved(
        PHOTO, "TIFF", tiffinfo={PHOTO_DIRECTORY: {TAKEN: "2020:01:02"}, GPS: {1: "N"}}
    )
    exif = opened(rewritten(original, "resize --size 9", tmp_path)[0]).getexif()
    assert (exif.get_ifd(PHOTO_DIRECTORY), exif.get_ifd(GPS)) == ({TAKEN: "2020:01:02"}, {1: "N"})


def test_a_description_of_the_old_shape_goes(tmp_path):
    original = tiff(PHOTO, RGB, tags={270: b'{"shape": [24, 40, 3]}'})
    assert 270 not in opened(rewritten(original, "resize --size 9", tmp_path)[0]).tag_v2


TEN_BITS = [0x3FF00000, 0xFFC00, 0x3FF]
REFUSALS = {
    "frames": (
        "gray",
        saved(PHOTO, "PNG", save_all=True, append_images=[Image.new("RGB", (40, 24))]),
    ),
    "bands": ("gray", tiff(noise(9, 9, 5), RGB, tags={338: [0, 0]})),
    "inks": ("median", saved(Image.new("CMYK", (9, 9)), "JPEG")),
    "colour space": ("median", tiff(noise(9, 9), 8)),
    "depth": ("median", npy_bytes(np.zeros((9, 9)))),
    "its depth": (
        "median",
        bmp(2, 2, 32, bmp_rows(np.zeros((2, 2), "<u4")), 40, 3, masks=TEN_BITS),
    ),
    "type of integer": ("flip --vertical --mask", npy_bytes(np.zeros((9, 9), np.int32))),
    "alpha": ("flip --vertical --mask", saved(noise(9, 9, 2), "PNG")),
    "GeoTIFF": ("affine --matrix 1,0,0.001,0,1,0,0,0,1", tiff(PHOTO, RGB, tags=GEO_TAGS)),
    "where its pixels lie": ("crop --box 0,0,9,9", tiff(PHOTO, RGB, tags={270: b"<OME/>"})),
    "layers": ("gray", tiff(PHOTO, RGB, tags={37724: b"Adobe Photoshop Document"})),
    "chunk": ("gray", with_chunks(saved(PHOTO, "PNG"), (b"pcAL", b"tied"))),
}


@pytest.mark.parametrize("loss", REFUSALS)
def test_what_cannot_be_kept_is_refused(loss, tmp_path):
    chain, original = REFUSALS[loss]
    data, said = rewritten(original, chain, tmp_path, status=1)
    assert (
        data == original and loss in said.replace(str(tmp_path), "") and "--in-place would" in said
    )
