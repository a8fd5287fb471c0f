import numpy as np
import pytest
from PIL import Image, ImageOps

from handmade import scaled, tiff, tiff_of_blocks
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
from support import DTYPES, assert_same, noise, run

WHITE_IS_ZERO, GRAY, RGB, PALETTE, CMYK = 0, 1, 2, 3, 5
ORIENTATION, COLOUR_MAP, EXTRA_SAMPLES = 274, 320, 338
UNSPECIFIED, ASSOCIATED, UNASSOCIATED = 0, 1, 2

LAYOUTS = [
    {"deflate": False},
    {"order": ">", "planar": True},
    {"big": True, "tile": (16, 16)},
    {"big": True, "order": ">", "planar": True, "tile": (16, 32), "deflate": False},
]


@pytest.fixture(autouse=True, scope="module")
def library():
    need_format("tiff")


def levels(channels, bits):
    values = noise(37, 35, channels, np.uint16) >> 16 - bits
    return values.astype(np.uint8 if bits <= 8 else np.uint16)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [*DTYPES, np.float16, np.float64])
@pytest.mark.parametrize("channels", [1, 4])
def test_layouts_and_types(layout, dtype, channels):
    pixels = noise(37, 35, channels, dtype).astype(dtype)
    tags = {EXTRA_SAMPLES: UNASSOCIATED} if channels == 4 else {}
    data = tiff(pixels, RGB if channels == 4 else GRAY, tags=tags, **layout)
    assert_reads_as(data, pixels.astype(np.float32) if pixels.dtype.kind == "f" else pixels)


@pytest.mark.parametrize("bits", [1, 2, 3, 4, 8, 10, 12, 14, 16])
def test_every_depth_scales_to_white(bits):
    gray, colour, top = levels(1, bits), levels(3, bits), 2**bits - 1
    assert_reads_as(tiff(colour, RGB, bits, tile=(16, 16)), scaled(colour, top))
    assert_same(read(tiff(gray, WHITE_IS_ZERO, bits)), scaled(top - gray, top))
    assert_same(read(tiff(gray, GRAY, bits), "--mask"), gray)


@pytest.mark.parametrize("bits, factor", [(1, 257), (4, 256), (8, 257), (8, 1)])
def test_palettes(bits, factor):
    indices, palette = levels(1, bits), noise(2**bits, 1)[0]
    data = tiff(indices, PALETTE, bits, tags={COLOUR_MAP: palette.T.astype(int) * factor})
    assert_reads_as(data, palette[indices])
    mask = opened(convert(data, "tiff", "--mask"))
    assert_same(np.array(mask), indices)
    assert mask.getpalette()[: palette.size] == palette.ravel().tolist()


def test_palette_with_alpha():
    pixels, palette = levels(2, 8), noise(256, 1)[0]
    tags = {COLOUR_MAP: palette.T.astype(int) * 257, EXTRA_SAMPLES: UNASSOCIATED}
    data = tiff(pixels, PALETTE, tags=tags)
    assert_reads_as(data, np.dstack([palette[pixels[..., 0]], pixels[..., 1]]))
    assert_same(read(data, "--mask"), pixels[..., 0])


@pytest.mark.parametrize("bits", [8, 16])
def test_cmyk_with_alpha(bits):
    inks, top = np.dstack([levels(4, bits), levels(1, bits)]), 2**bits - 1
    light = top - inks.astype(float)
    expected = np.dstack([np.rint(light[..., :3] * light[..., 3:4] / top), inks[..., 4]])
    data = tiff(inks, CMYK, planar=True, tags={EXTRA_SAMPLES: UNASSOCIATED})
    assert_reads_as(data, expected.astype(inks.dtype))


def test_what_a_fourth_sample_means():
    pixels = levels(4, 8)
    associated = tiff(pixels, RGB, tags={EXTRA_SAMPLES: ASSOCIATED})
    assert_reads_as(associated, np.array(opened(associated)))
    assert_reads_as(tiff(pixels, RGB), pixels)

    unspecified = tiff(pixels, RGB, tags={EXTRA_SAMPLES: UNSPECIFIED})
    assert_reads_as(unspecified, pixels)
    assert_same(np.array(opened(convert(unspecified, "png"))), pixels[..., :3])


def test_white_is_zero_leaves_alpha_alone():
    pixels = levels(2, 8)
    data = tiff(pixels, WHITE_IS_ZERO, tags={EXTRA_SAMPLES: UNASSOCIATED})
    assert_reads_as(data, np.dstack([255 - pixels[..., 0], pixels[..., 1]]))


@pytest.mark.parametrize(
    "mode, compression",
    [
        ("1", "group3"),
        ("1", "group4"),
        ("1", "tiff_ccitt"),
        ("L", "packbits"),
        ("L", "jpeg"),
        ("RGB", "tiff_lzw"),
        ("RGB", "jpeg"),
        ("CMYK", "jpeg"),
        ("YCbCr", "jpeg"),
        ("YCbCr", "tiff_lzw"),
    ],
)
def test_compression(mode, compression):
    image = Image.fromarray(noise(37, 35)).convert(mode)
    data = saved(image, "TIFF", compression=compression, strip_size=1000)
    assert_reads_as(data, np.array(opened(data).convert("L" if len(mode) == 1 else "RGB")))


@pytest.mark.parametrize("orientation", [1, 3])
def test_subsampled_ycbcr(orientation):
    """Each 2x2 block is stored as four lumas and two chromas, here those of gray."""
    luma = noise(6, 8, 1)
    blocks = luma.reshape(4, 2, 3, 2).transpose(0, 2, 1, 3).reshape(2, 6, 4)
    strips = [strip.tobytes() for strip in np.dstack([blocks, np.full((2, 6, 2), 128, np.uint8)])]
    tags = {256: 6, 257: 8, 258: [8] * 3, 262: 6, 277: 3, 278: 4, ORIENTATION: orientation}
    expected = np.rot90(np.dstack([luma] * 3), orientation - 1)
    assert_reads_as(tiff_of_blocks(strips, tags), expected)


def test_one_large_strip_is_read_row_by_row():
    pixels = np.tile(noise(100, 700, 1, np.uint16), (3, 21))
    assert_reads_as(tiff(pixels, GRAY, rows=2**32 - 1), pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(orientation):
    pixels = noise(13, 7)
    image = Image.fromarray(pixels)
    image.getexif()[ORIENTATION] = orientation
    upright = np.array(ImageOps.exif_transpose(image))
    data = tiff(pixels, RGB, tags={ORIENTATION: orientation})
    assert_same(read(data), upright)

    kept = convert(data, "tiff", "--no-orient")
    assert_same(read(kept, "--no-orient"), pixels)
    assert_same(read(kept), upright)


def test_the_first_page_is_read_with_a_warning():
    first, second = noise(13, 7), Image.new("L", (3, 3))
    data = saved(first, "TIFF", save_all=True, append_images=[second])
    assert_same(read(data), first)
    assert "page" in run("convert", stdin=data).stderr

    previews = saved(first, "TIFF", save_all=True, append_images=[second], tiffinfo={254: 1})
    assert "page" not in run("convert", stdin=previews).stderr


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_writing_is_lossless(dtype, channels):
    pixels = noise(301, 233, channels, dtype)
    data = write(pixels, "tif", "--channels", channels)
    assert_same(read(data), pixels)
    if dtype == np.uint8 or channels == 1:
        assert_same(np.array(opened(data)), pixels)


def test_writing_compresses():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (256, 1))
    assert len(write(ramp, "tiff")) < ramp.size / 20


def test_resolution_and_profile_survive():
    options = {"resolution": 100, "resolution_unit": 3, "icc_profile": icc_profile()}
    back = opened(convert(saved(noise(13, 7), "TIFF", **options), "tiff")).info
    assert (back["dpi"], back["icc_profile"]) == ((254, 254), icc_profile())


@pytest.mark.parametrize("compression", ["group4", "jpeg", "tiff_lzw", "tiff_adobe_deflate"])
def test_damaged_data_are_refused(compression):
    image = Image.fromarray(noise(64, 64)).convert("1" if compression == "group4" else "RGB")
    data = saved(image, "TIFF", compression=compression)
    tags = opened(data).tag_v2
    middle = tags[273][0] + tags[279][0] // 2
    harm = b"\xff\xd9" + bytes(62)
    assert "damaged" in refusal(data[:middle] + harm + data[middle + len(harm) :])


def test_a_cut_file_is_refused_even_under_a_crop():
    data = tiff(noise(13, 20), RGB)
    for size in [6, 20, 140, len(data) // 2, len(data) - 1]:
        assert "cut short" in refusal(data[:size], "+", "crop", "--box", "0,0,1,1")


def claiming(compression):
    tags = {256: 20000, 257: 20000, 258: 1, 259: compression, 262: GRAY}
    return tiff_of_blocks([bytes(99)], tags)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "dtype, no_data",
    [(np.uint8, None), (np.uint16, 999), (np.float32, -9999), (np.float32, np.nan)],
)
def test_omitted_blocks_hold_the_no_data_value(layout, dtype, no_data):
    pixels = noise(37, 75, 3, dtype)
    pixels[:32] = pixels[32:64, :, 1] = no_data or 0
    tags = {42113: str(no_data).encode()} if no_data else {}
    assert_reads_as(tiff(pixels, RGB, tags=tags, omit=no_data or 0, **layout), pixels)


def test_a_short_list_of_strips_is_no_sparse_file():
    assert "damaged" in refusal(tiff(noise(4, 10), RGB, tags={257: 20}))


REFUSALS = [
    (claiming(1), "cut short"),
    (claiming(4), "too short"),
    (claiming(5), "too short"),
    (claiming(8), "too short"),
    (claiming(32773), "too short"),
    (claiming(34712), "compression 34712"),
    (tiff(noise(4, 4), RGB, tile=(16, 16), tags={322: 65536, 323: 65536}), "do not fit"),
    (tiff(np.zeros((2, 2), np.int16), GRAY, 12), "12-bit signed"),
    (tiff(np.zeros((2, 2, 4), np.uint32), CMYK), "32-bit integer"),
    (tiff(noise(4, 4, 1), RGB), "need 3 samples"),
    (tiff(noise(4, 4, 1), 32803), "colour space"),
    (tiff(noise(4, 4), RGB, tags={254: 1, 330: 8}), "camera raw"),
]


@pytest.mark.parametrize("data, cause", REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("height", [3, 13])
def test_a_last_strip_that_is_padded_to_full_height(height, planar):
    image_length = 257
    padded = noise(37, height + 2, 3)
    padded[height - 1 :] = 200  # so that one of deflate's matches runs into the padding
    assert_reads_as(tiff(padded, RGB, planar=planar, tags={image_length: height}), padded[:height])
