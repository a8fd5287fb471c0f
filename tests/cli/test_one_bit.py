"""convert --depth 1, and --dpi."""

import numpy as np
import pytest
from PIL import Image

from image_files import convert, need_format, opened, read, saved
from paged_files import paged, pages_of
from scanned_pages import Page, scan
from support import DTYPES, apply, assert_same, noise, npy_bytes, run, white

X_RESOLUTION, Y_RESOLUTION, UNIT = 282, 283, 296


@pytest.mark.parametrize("extension", ["png", "tiff", "pbm"])
@pytest.mark.parametrize("width", [1, 8, 45])
def test_a_file_has_one_bit(extension, width):
    need_format(extension)
    pixels = noise(width, 37, 1)
    data = convert(npy_bytes(pixels), extension, "--depth", 1)
    assert opened(data).mode == "1"
    assert opened(data).info.get("compression", "group4") == "group4"
    assert_same(np.array(opened(data)), pixels >= 128)
    assert_same(read(data), np.where(pixels >= 128, 255, 0).astype(np.uint8))


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_lighter_half_is_white(dtype):
    grays = (np.array([[0, 0.49, 0.51, 1]]) * white(dtype)).astype(dtype)
    expected = np.array([[0, 0, 255, 255]], np.uint8)
    assert_same(apply("convert --depth 1", np.dstack([grays] * 3)), expected)


def test_later_steps_keep_the_one_bit_unless_they_say_otherwise():
    def mode(chain):
        return opened(run(*chain.split(), "-f", "png", stdin=npy_bytes(noise(9, 9))).stdout).mode

    assert mode("convert --depth 1 + flip --vertical") == "1"
    assert mode("convert --depth 1 + convert --depth 8") == "L"
    assert mode("convert --depth 1 + convert --channels 3") == "RGB"
    assert "one channel" in run("convert", "--depth", 1, "--channels", 3, status=2).stderr


def test_a_straightened_fax_is_no_larger():
    need_format("tiff")
    page = Page().lay_out("text").image.resize((1320, 1848), Image.BICUBIC)
    original = paged([scan(page, degrees) > 127 for degrees in (-4, 2.5)], compression="group4")
    chain = "deskew + convert --depth 1 --multipage -f tiff"
    result = run(*chain.split(), stdin=original).stdout
    assert [page.dtype for page in pages_of(result)] == [bool, bool]
    assert len(result) <= len(original)


@pytest.mark.parametrize("extension", ["png", "jpg", "tiff", "bmp", "webp"])
def test_dpi_replaces_the_resolution(extension):
    need_format(extension)
    image = opened(convert(saved(noise(9, 9), "PNG", dpi=(72, 96)), extension, "--dpi", 300))
    exif = image.getexif()
    dpi = image.info.get("dpi") or (exif[X_RESOLUTION], exif[Y_RESOLUTION])
    assert [float(value) for value in dpi] == pytest.approx([300, 300], abs=0.01)


def test_dpi_reaches_the_exif_that_is_kept():
    exif = Image.Exif()
    exif.update({X_RESOLUTION: 28.0, Y_RESOLUTION: 28.0, UNIT: 3})
    data = convert(saved(noise(9, 9), "JPEG", exif=exif), "jpg", "--dpi", 150, "--keep-metadata")
    assert dict(opened(data).getexif()) == {X_RESOLUTION: 150, Y_RESOLUTION: 150, UNIT: 2}


def test_dpi_warns_where_it_has_no_place():
    result = run("convert", "--dpi", 300, "-f", "ppm", stdin=npy_bytes(noise(2, 2)))
    assert "no place for --dpi" in result.stderr
