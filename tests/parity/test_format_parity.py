"""PNM, BMP, TIFF, WebP and tensor files, as the peers write and read them."""

import cv2
import numpy as np
import pytest
import pyvips
import safetensors.numpy
import safetensors.torch
from PIL import Image

from handmade import bmp, bmp_rows
from image_files import assert_reads_as, opened, read, saved, write
from support import DTYPES, assert_same, noise, run


def photo(channels=3):
    """Smooth enough for the lossy codecs, and with sides that fit no block."""
    return Image.fromarray(noise(12, 9, channels)).resize((83, 61), Image.BICUBIC)


def swap_red_and_blue(pixels):
    return pixels[..., [2, 1, 0, 3][: pixels.shape[2]]] if pixels.ndim == 3 else pixels


def as_pillow_reads(data):
    image = opened(data)
    return np.array(image.convert({"1": "L", "P": "RGB", "CMYK": "RGB"}.get(image.mode)))


@pytest.mark.parametrize(
    "file_format, mode",
    [
        *(("BMP", mode) for mode in ["1", "L", "P", "RGB", "RGBA"]),
        *(("PPM", mode) for mode in ["1", "L", "RGB", "F"]),
        *(("TIFF", mode) for mode in ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "F"]),
        *(("WEBP", mode) for mode in ["RGB", "RGBA"]),
    ],
)
def test_pillows_files(file_format, mode):
    data = saved(photo(4 if "A" in mode else 3).convert(mode), file_format)
    assert_reads_as(data, as_pillow_reads(data))


@pytest.mark.parametrize("maximum", [2, 10, 100, 254])
def test_pnm_rounds_as_pillow_does(maximum):
    data = f"P5 {maximum + 1} 1 {maximum}\n".encode() + bytes(range(maximum + 1))
    assert_same(read(data), as_pillow_reads(data))


@pytest.mark.parametrize("masks", [(0x7C00, 0x3E0, 0x1F), (0xF800, 0x7E0, 0x1F)])
def test_every_16_bit_bmp_colour(masks):
    words = np.arange(65536, dtype="<u2").reshape(256, 256)
    data = bmp(256, 256, 16, bmp_rows(words), compression=3, masks=masks)
    assert_same(read(data), as_pillow_reads(data))


@pytest.mark.parametrize("lossless", [False, True])
def test_webp_animations(lossless):
    first = Image.new("RGBA", (120, 90))
    first.paste(photo(4), (20, 10))
    data = saved(first, "WEBP", save_all=True, append_images=[first.rotate(9)], lossless=lossless)
    assert_reads_as(data, as_pillow_reads(data))


def test_lossy_webp_is_encoded_as_pillow_does():
    ours = write(np.array(photo()), "webp", "--quality", 80)
    assert_same(as_pillow_reads(ours), as_pillow_reads(saved(photo(), "WEBP", quality=80)))


@pytest.mark.parametrize(
    "extension, channels, dtype",
    [
        *(("tiff", channels, dtype) for channels in (1, 3) for dtype in DTYPES),
        *(("bmp", channels, np.uint8) for channels in (1, 3, 4)),
        *(("pnm", channels, dtype) for channels in (1, 3) for dtype in DTYPES[:2]),
        *(("pfm", channels, np.float32) for channels in (1, 3)),
        ("pam", 1, np.uint16),
        ("tiff", 4, np.uint16),
    ],
)
def test_opencv_in_both_directions(extension, channels, dtype):
    pixels = noise(83, 61, channels, dtype)
    _, theirs = cv2.imencode(f".{extension}", swap_red_and_blue(pixels))
    assert_same(read(theirs.tobytes()), pixels)
    ours = np.frombuffer(write(pixels, extension), np.uint8)
    assert_same(swap_red_and_blue(cv2.imdecode(ours, cv2.IMREAD_UNCHANGED)), pixels)


@pytest.mark.parametrize(
    "channels, dtype, options",
    [
        (3, np.uint8, {"compression": "jpeg", "Q": 80}),
        (3, np.uint8, {"compression": "jpeg", "tile": True, "tile_width": 32, "tile_height": 16}),
        (3, np.uint8, {"compression": "zstd", "bigtiff": True}),
        (3, np.uint8, {"compression": "webp", "tile": True}),
        (3, np.uint8, {"pyramid": True, "tile": True, "tile_width": 16, "tile_height": 16}),
        (4, np.uint16, {"compression": "lzw", "predictor": "horizontal"}),
        (3, np.float32, {"compression": "deflate", "predictor": "float"}),
        (1, np.uint8, {"compression": "ccittfax4", "bitdepth": 1, "miniswhite": True}),
        (1, np.uint8, {"bitdepth": 2}),
        (1, np.uint8, {"bitdepth": 4, "miniswhite": True}),
    ],
)
def test_tiffs_of_libvips(channels, dtype, options):
    pixels = np.array(photo(channels)) if dtype == np.uint8 else noise(83, 61, channels, dtype)
    spaces = {np.uint8: "srgb", np.uint16: "rgb16", np.float32: "scrgb"}
    image = pyvips.Image.new_from_array(
        pixels, interpretation=spaces[dtype] if channels > 1 else "b-w"
    )
    data = image.tiffsave_buffer(**options)
    assert_reads_as(data, pyvips.Image.new_from_buffer(data, "").numpy())


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", DTYPES)
def test_libvips_reads_our_tiffs(channels, dtype):
    pixels = noise(83, 61, channels, dtype)
    assert_same(pyvips.Image.new_from_buffer(write(pixels, "tiff"), "").numpy(), pixels)


def test_safetensors_in_both_directions(tmp_path):
    """27 bytes of images leave the labels unaligned, which the format allows."""
    images = np.stack([noise(3, 1, seed=seed) for seed in range(3)])
    for label, image in enumerate(images):
        (tmp_path / "in" / str(label)).mkdir(parents=True)
        Image.fromarray(image).save(tmp_path / "in" / str(label) / "a.bmp")
    ours, theirs = tmp_path / "ours.safetensors", tmp_path / "theirs.safetensors"
    run("tensorize", "--dtype", "u8", "--labels", "dirs", tmp_path / "in", "-o", ours)
    for library in (safetensors.numpy, safetensors.torch):
        tensors = library.load_file(ours)
        assert_same(np.asarray(tensors["images"]), images.transpose(0, 3, 1, 2))
        assert tensors["labels"].tolist() == [0, 1, 2]

    values = images.astype(np.float64)
    safetensors.numpy.save_file({"images": values, "a": np.arange(5)}, theirs, {"note": "text"})
    np.save(tmp_path / "same.npy", np.asfortranarray(values.astype(">f4")))
    run("compare", theirs, tmp_path / "same.npy")
