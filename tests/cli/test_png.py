"""PNG: every variant, metadata, damage, masks and what is written."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from image_files import icc_profile, opened, read, refusal, saved
from jpeg_png_files import (
    UPRIGHT,
    exif_data,
    png_chunk,
    png_file,
    png_rows,
    read_and_warning,
    recode,
)
from support import assert_same, noise, npy_bytes, run

PHOTO = noise(13, 9)

# The first goes the fast way, and the others through libpng.
ROUTES = pytest.mark.parametrize(
    ("dtype", "interlaced"), [(np.uint8, False), (np.uint8, True), (np.uint16, False)]
)


def with_bad_crc(chunk):
    return chunk[:-1] + bytes([chunk[-1] ^ 1])


def icc_chunk(profile):
    return png_chunk(b"iCCP", b"name\0\0" + zlib.compress(profile, 1))


@ROUTES
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("size", [(1, 1), (19, 11)])
def test_samples_are_kept(size, channels, dtype, interlaced):
    image = noise(*size, channels, dtype)
    assert_same(read(png_file(image, interlaced=interlaced)), image)


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_few_bits_scale_to_255_except_in_a_mask(bits):
    levels = noise(13, 5, 1) >> (8 - bits)
    data = png_file(levels, bits)
    assert_same(read(data), levels * np.uint8(255 // (2**bits - 1)))
    assert_same(np.asarray(recode(data, "png", "--mask")), levels)


@pytest.mark.parametrize(("channels", "dtype"), [(1, "u1"), (1, "u2"), (3, "u1"), (3, "u2")])
def test_a_transparent_colour_becomes_alpha(channels, dtype):
    image = np.atleast_3d(noise(9, 7, channels, np.dtype(dtype)) % 2 * 200)
    key = png_chunk(b"tRNS", struct.pack(">H", 200) * channels)
    alpha = np.where((image == 200).all(axis=2), 0, np.iinfo(dtype).max).astype(dtype)
    assert_same(read(png_file(image, before=key)), np.dstack([image, alpha]))


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("interlaced", [False, True])
def test_a_palette_expands_or_stays_with_a_mask(bits, interlaced):
    indices = noise(21, 10, 1) >> (8 - bits)
    palette = noise(3, 2**bits, 1)
    alphas = np.array([7] + [255] * (2**bits - 1), np.uint8)
    assert_same(read(png_file(indices, bits, interlaced, palette)), palette[indices])

    data = png_file(indices, bits, interlaced, palette, before=png_chunk(b"tRNS", b"\7"))
    colours = np.column_stack([palette, alphas])[indices]
    assert_same(read(data), colours)

    mask = recode(data, "png", "--mask")
    assert_same(np.asarray(mask), indices)
    assert_same(np.asarray(mask.convert("RGBA")), colours)


def test_a_mask_keeps_16_bits_and_refuses_colour():
    labels = noise(6, 5, 1, np.uint16)
    assert np.array_equal(recode(png_file(labels), "png", "--mask"), labels)
    assert "colour" in run("convert", "--mask", stdin=png_file(PHOTO), status=1).stderr


def raw_profile(exif):
    return b"\nexif\n%8d\n%s\n%s\n" % (
        len(exif),
        exif[:20].hex().encode(),
        exif[20:].hex().encode(),
    )


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    "chunk",
    [
        png_chunk(b"eXIf", exif_data(6, "<")),
        png_chunk(b"eXIf", b"Exif\0\0" + exif_data(6, ">")),
        png_chunk(b"tEXt", b"Raw profile type exif\0" + raw_profile(b"Exif\0\0" + exif_data(6))),
        png_chunk(b"zTXt", b"Raw profile type APP1\0\0" + zlib.compress(raw_profile(exif_data(6)))),
    ],
    ids=["little-endian", "prefixed", "text", "compressed text"],
)
def test_orientation_in_any_chunk(chunk, place):
    data = png_file(PHOTO, **{place: chunk})
    assert_same(read(data), UPRIGHT[6](PHOTO))
    assert recode(data, "png").getexif().get(274) is None

    untouched = recode(data, "png", "--no-orient")
    assert_same(np.asarray(untouched), PHOTO)
    assert untouched.getexif()[274] == 6


def test_resolution_and_profile_are_kept():
    data = saved(PHOTO, "PNG", dpi=(300, 150), icc_profile=icc_profile())
    for extension in ["png", "jpg"]:
        info = recode(data, extension).info
        assert info["dpi"] == pytest.approx((300, 150), abs=0.02)
        assert info["icc_profile"] == icc_profile()


def test_a_profile_for_other_pixels_is_dropped():
    data = png_file(PHOTO, before=icc_chunk(icc_profile(b"CMYK")))
    assert "icc_profile" not in recode(data, "png").info


BAD_METADATA = {
    "text with a bad CRC": lambda: with_bad_crc(png_chunk(b"tEXt", b"Title\0x")),
    "EXIF with a bad CRC": lambda: with_bad_crc(png_chunk(b"eXIf", exif_data(6))),
    "EXIF cut short": lambda: png_chunk(b"eXIf", exif_data(6)[:25]),
    "a profile that does not inflate": lambda: png_chunk(b"iCCP", b"name\0\0rubbish"),
    "an empty profile": lambda: png_chunk(b"iCCP"),
    "a profile past the limit": lambda: icc_chunk(bytes(17 << 20)),
    "a short resolution": lambda: png_chunk(b"pHYs", b"\1\2"),
    "a huge private chunk": lambda: png_chunk(b"prVw", bytes(9 << 20)),
    "thousands of chunks": lambda: png_chunk(b"tEXt", b"a\0b") * 3000,
}


@pytest.mark.parametrize("kind", BAD_METADATA)
def test_bad_metadata_never_blocks_the_pixels(kind, tmp_path):
    chunk = BAD_METADATA[kind]()
    (tmp_path / "a.png").write_bytes(png_file(PHOTO, before=chunk, after=chunk))
    assert_same(read(b"", tmp_path / "a.png"), PHOTO)


def test_damaged_transparency_is_damage():
    key = with_bad_crc(png_chunk(b"tRNS", bytes(6)))
    assert "damaged" in refusal(png_file(PHOTO, before=key))


def idat(*pieces):
    return b"".join(png_chunk(b"IDAT", piece) for piece in pieces)


DAMAGE = {
    "CRC": lambda rows: with_bad_crc(idat(zlib.compress(rows))),
    "Adler-32": lambda rows: idat(zlib.compress(rows)[:-4] + b"\1\2\3\4"),
    "Adler-32 alone in a chunk": lambda rows: idat(zlib.compress(rows)[:-4], b"\1\2\3\4"),
    "no Adler-32": lambda rows: idat(zlib.compress(rows)[:-4]),
    "a byte too few": lambda rows: idat(zlib.compress(rows[:-1])),
    "an unknown filter": lambda rows: idat(zlib.compress(b"\5" + rows[1:])),
    "half of the data": lambda rows: idat(zlib.compress(rows)[: len(rows) // 2]),
}


@ROUTES
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused_even_under_a_crop(kind, dtype, interlaced):
    image = noise(12, 10, 3, dtype)
    pixels = DAMAGE[kind](png_rows(image, interlaced=interlaced))
    data = png_file(image, interlaced=interlaced, pixels=pixels)
    assert "the PNG file is damaged" in refusal(data, "+", "crop", "--box", "0,0,1,1")


@ROUTES
def test_blemishes_are_warnings(dtype, interlaced):
    image = noise(12, 10, 3, dtype)
    rows = png_rows(image, interlaced=interlaced)
    stream = zlib.compress(rows)

    def build(pixels):
        return png_file(image, interlaced=interlaced, pixels=pixels)

    for data, warning in [
        (build(idat(zlib.compress(rows + bytes(99)))), "stray data"),
        (build(idat(stream))[:-12], "end marker is missing"),
        (build(idat(stream)) + b"appended", ""),
        (build(idat(b"", *(stream[i : i + 1] for i in range(len(stream))), b"")), ""),
    ]:
        pixels, said = read_and_warning(data)
        assert_same(pixels, image)
        assert warning in said if warning else "PNG" not in said


@ROUTES
def test_a_file_larger_than_the_read_window(dtype, interlaced, tmp_path):
    image = noise(700, 600, 3, dtype)
    data = png_file(image, interlaced=interlaced, after=png_chunk(b"eXIf", exif_data(3)))
    (tmp_path / "whole.png").write_bytes(data)
    (tmp_path / "cut.png").write_bytes(data[:-1000])
    assert_same(read(b"", tmp_path / "whole.png"), UPRIGHT[3](image))
    assert "cut short" in refusal(b"", tmp_path / "cut.png")


def test_a_huge_header_is_refused_at_once():
    huge = np.broadcast_to(np.uint8(0), (2_000_000, 2_000_000))
    assert "--max-pixels" in refusal(png_file(huge, pixels=idat(b"")))
    wide = np.broadcast_to(np.uint16(0), (1, 200_000_000, 4))
    assert "cut short" in refusal(png_file(wide, pixels=idat(b"")))


def test_an_animation_gives_its_first_frame_and_is_not_changed_in_place(tmp_path):
    data = saved(PHOTO, "PNG", save_all=True, append_images=[Image.fromarray(~PHOTO)])
    (tmp_path / "a.png").write_bytes(data)
    assert_same(read(data), PHOTO)
    run("convert", "--in-place", tmp_path / "a.png", status=1)
    assert (tmp_path / "a.png").read_bytes() == data


@pytest.mark.parametrize("compress", ["fast", "small"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_written_files_hold_the_pixels(channels, compress):
    for size in [(1, 1), (37, 21)]:
        image = noise(*size, channels, np.uint16)
        high_bytes = (image >> 8).astype(np.uint8)
        narrow = recode(npy_bytes(high_bytes), "png", "--compress", compress)
        assert_same(np.asarray(narrow), high_bytes)

        # Pillow cannot give 16-bit colour, so libpng reads it back.
        deep = run("convert", "--compress", compress, "-f", "png", stdin=npy_bytes(image)).stdout
        assert_same(read(deep), image)


def test_floats_are_written_in_16_bits():
    image = np.array([[0, 0.2, 1]], np.float32)
    assert np.asarray(recode(npy_bytes(image), "png")).tolist() == [[0, 13107, 65535]]


@pytest.mark.parametrize("compress", ["fast", "small"])
def test_written_bytes_depend_on_the_pixels_alone(compress):
    image = noise(500, 450) // 16 + np.arange(500, dtype=np.uint8)[:, None]
    files = {
        run(
            *("convert", "--compress", compress, "-f", "png", "-j", jobs),
            stdin=npy_bytes(image),
            env=env,
        ).stdout
        for jobs, env in [
            (1, {}),
            (1, {"IMGPRE_STRIP_ROWS": "1"}),
            (3, {"IMGPRE_STRIP_ROWS": "37"}),
        ]
    }
    assert len(files) == 1
    data = files.pop()
    opened(data).verify()
    assert_same(np.asarray(opened(data)), image)


def test_a_second_image_in_the_file_draws_a_warning(tmp_path):
    Image.fromarray(noise(9, 9)).save(tmp_path / "a.png")
    one = (tmp_path / "a.png").read_bytes()
    for trailer, warns in [(one, True), (b"a trailer", False)]:
        (tmp_path / "a.png").write_bytes(one + trailer)
        messages = run("gray", tmp_path / "a.png", "-f", "npy").stderr
        assert ("another image follows" in messages) == warns
