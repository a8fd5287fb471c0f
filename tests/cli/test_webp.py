import struct

import numpy as np
import pytest
from PIL import Image

from image_files import (
    assert_reads_as,
    convert,
    icc_profile,
    need_format,
    opened,
    read,
    refusal,
    saved,
    write,
)
from support import assert_same, noise, npy_bytes, run


@pytest.fixture(autouse=True, scope="module")
def library():
    need_format("webp")


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def u24(*values):
    return b"".join(value.to_bytes(3, "little") for value in values)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("lossless", [False, True])
def test_reading(channels, lossless):
    data = saved(noise(37, 35, channels), "WEBP", lossless=lossless)
    assert_reads_as(data, np.array(opened(data)))
    assert_reads_as(data + b"stray bytes", np.array(opened(data)))


def test_the_first_frame_lies_on_its_canvas():
    pixels = noise(5, 3, 4)
    still = saved(pixels, "WEBP", lossless=True, exact=True)[12:]
    frames = [chunk(b"ANMF", u24(x // 2, 1, 4, 2, 100) + b"\0" + still) for x in (4, 0)]
    canvas = chunk(b"VP8X", b"\x12\0\0\0" + u24(11, 7)) + chunk(b"ANIM", b"\xff" * 6)
    expected = np.zeros((8, 12, 4), np.uint8)
    expected[2:5, 4:9] = read(chunk(b"RIFF", b"WEBP" + still))
    assert_reads_as(chunk(b"RIFF", b"WEBP" + canvas + b"".join(frames)), expected)


def test_orientation_and_profile():
    pixels, exif = noise(13, 7), Image.Exif()
    exif[274] = 6
    data = saved(pixels, "WEBP", lossless=True, exif=exif.tobytes(), icc_profile=icc_profile())
    assert_same(read(data), np.rot90(pixels, -1))
    assert 274 not in opened(convert(data, "webp")).getexif()

    kept = opened(convert(data, "webp", "--no-orient"))
    assert (kept.size, kept.getexif()[274], kept.info["icc_profile"]) == ((13, 7), 6, icc_profile())


def test_resolution_travels_in_exif():
    data = convert(saved(noise(13, 7), "JPEG", dpi=(300, 150)), "webp")
    assert dict(opened(data).getexif()) == {282: 300, 283: 150, 296: 2}
    assert opened(convert(data, "jpg")).info["dpi"] == (300, 150)
    assert "exif" not in opened(write(noise(13, 7), "webp")).info


@pytest.mark.parametrize("channels, picks", [(1, [0] * 3), (2, [0, 0, 0, 1]), (4, [0, 1, 2, 3])])
def test_quality_100_is_lossless(channels, picks):
    pixels = np.atleast_3d(noise(61, 47, channels))
    assert_same(np.array(opened(write(pixels, "webp", "--quality", 100))), pixels[..., picks])


def test_lower_quality_is_smaller_and_further_off():
    pixels = np.array(Image.fromarray(noise(8, 8)).resize((96, 96), Image.BICUBIC))
    low, high = (write(pixels, "webp", "--quality", quality) for quality in (10, 95))
    errors = [np.abs(np.array(opened(data), int) - pixels).mean() for data in (low, high)]
    assert len(low) < len(high)
    assert errors[0] > errors[1]
    assert errors[1] < 4


def test_a_side_too_long_names_the_limit():
    too_wide = npy_bytes(np.zeros((1, 16384), np.uint8))
    assert "16383" in run("convert", "-f", "webp", stdin=too_wide, status=1).stderr


@pytest.mark.parametrize("lossless", [False, True])
def test_cut_files_are_refused(lossless):
    data = saved(noise(37, 35), "WEBP", lossless=lossless)
    for size in [12, 25, len(data) // 2, len(data) - 1]:
        assert "cut short" in refusal(data[:size])
    mended = chunk(b"RIFF", b"WEBP" + chunk(data[12:16], data[20 : len(data) // 2]))
    assert "WebP data" in refusal(mended)
    assert "mask" in refusal(data, "--mask")


@pytest.mark.parametrize(("quality", "warns"), [(99, True), (100, False)])
def test_only_a_lossy_quality_warns_of_smearing(quality, warns):
    result = run("threshold", "-f", "webp", "--quality", quality, stdin=npy_bytes(noise(8, 8)))
    assert ("smears" in result.stderr) == warns
