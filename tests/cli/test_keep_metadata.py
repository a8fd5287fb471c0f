"""--keep-metadata, from each format to each. Those with boxes have their own tests too."""

import numpy as np
import pytest
from PIL import ImageOps

from image_files import convert, need_format, opened, saved
from phone_photos import (
    MAKE,
    ORIENTATION,
    PHOTO,
    PHOTO_DIRECTORY,
    TAKEN,
    THUMBNAIL,
    XMP,
    phone_photo,
    with_segments,
)
from support import assert_same, run


def original(name):
    need_format(name.lower())
    if name != "TIFF":
        return phone_photo(name, ">" if name == "JPEG" else "<")
    tags = {MAKE: "cam", ORIENTATION: 6, 700: XMP, PHOTO_DIRECTORY: {TAKEN: "2020:01:02 03:04:05"}}
    return saved(PHOTO, name, tiffinfo=tags)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tiff", "avif"])
@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_and_xmp_follow_the_picture(name, extension):
    need_format(extension)
    for options, orientation, size in [((), 1, (24, 40)), (["--no-orient"], 6, (40, 24))]:
        written = convert(original(name), extension, "--keep-metadata", *options)
        assert b'tiff:Orientation="%d" dc:creator="Ann"' % orientation in written
        assert THUMBNAIL not in written and b"stale" not in written
        # Pillow reads no AVIF, and turns a TIFF by itself.
        if extension == "avif" or (extension == "tiff" and options):
            written = convert(written, "png", "--keep-metadata", "--no-orient")
        image = opened(written)
        exif = image.getexif()
        assert (image.size, exif[MAKE], exif.get(ORIENTATION, 1)) == (size, "cam", orientation)
        assert exif.get_ifd(PHOTO_DIRECTORY)[TAKEN] == "2020:01:02 03:04:05"
    assert b"cam\0" not in convert(original(name), extension)


def test_the_pixels_are_turned_once():
    once = convert(original("PNG"), "png", "--keep-metadata")
    assert_same(np.array(ImageOps.exif_transpose(opened(once))), np.rot90(PHOTO, 3))


def test_what_else_a_jpeg_holds_stays_behind():
    data = with_segments(original("JPEG"), (0xE5, b"a private preview")) + b"a video"
    written = convert(data, "jpg", "--keep-metadata")
    assert b"a private preview" not in written and b"a video" not in written


def test_what_has_no_room_is_left_out_with_a_warning():
    assert (
        "no place" in run("convert", "--keep-metadata", "-f", "bmp", stdin=original("PNG")).stderr
    )
    need_format("webp")
    long = saved(PHOTO, "WEBP", xmp=XMP + b" " * 70000)
    assert "too long" in run("convert", "--keep-metadata", "-f", "jpg", stdin=long).stderr


@pytest.mark.parametrize("option", ["--keep-metadata", "--progressive", "--subsampling=444"])
def test_the_encoders_options_belong_to_the_recipe(tmp_path, option):
    (tmp_path / "a.jpg").write_bytes(original("JPEG"))
    job = ["gray", tmp_path / "a.jpg", "-o", f"{tmp_path}/out/", "--resume"]
    run(*job)
    assert option.split("=")[0] in run(*job, option, status=2).stderr
