import struct

import numpy as np
import pytest

from handmade import bmp, bmp_rows, pack_rows
from image_files import assert_reads_as, convert, icc_profile, opened, read, refusal, saved, write
from support import assert_same, noise

PALETTE = noise(256, 1)[0]


@pytest.mark.parametrize("version", [12, 16, 40, 52, 56, 64, 108, 124])
def test_every_header_version(version):
    pixels, indices = noise(13, 7), noise(13, 7, 1)
    assert_reads_as(bmp(13, 7, 24, bmp_rows(pixels[..., ::-1]), version), pixels)
    assert_same(read(bmp(13, 7, 8, bmp_rows(indices), version, palette=PALETTE)), PALETTE[indices])


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("top_down", [False, True])
def test_palettes(bits, top_down):
    palette = PALETTE[: max(2, 2**bits - 1)]
    indices = noise(21, 7, 1) % np.uint8(len(palette))
    rows = bmp_rows(pack_rows(indices, bits), top_down)
    data = bmp(21, -7 if top_down else 7, bits, rows, palette=palette)
    assert_reads_as(data, palette[indices])
    assert_same(read(data, "--mask"), indices)


def test_a_palette_of_grays_gives_gray():
    indices = noise(13, 7, 1)
    grays = [(255 - i,) * 3 for i in range(256)]
    assert_reads_as(bmp(13, 7, 8, bmp_rows(indices), palette=grays), 255 - indices)


@pytest.mark.parametrize(
    "bits, version, compression, masks",
    [
        (16, 40, 0, (0x7C00, 0x3E0, 0x1F)),
        (16, 40, 3, (0xF800, 0x7E0, 0x1F)),
        (16, 56, 3, (0xF00, 0xF0, 0xF, 0xF000)),
        (32, 124, 0, (0xFF0000, 0xFF00, 0xFF)),
        (32, 52, 3, (0xFF000000, 0xFF00, 0xFF0000)),
        (32, 40, 6, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
        (32, 124, 3, (0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000)),
    ],
)
def test_bit_fields(bits, version, compression, masks):
    words = np.random.default_rng(1).integers(0, 2**bits, (7, 13))
    dtype = np.uint16 if bin(masks[0]).count("1") > 8 else np.uint8
    expected = np.dstack([(words & mask) * np.iinfo(dtype).max // mask for mask in masks])
    rows = bmp_rows(words.astype(f"<u{bits // 8}"))
    data = bmp(13, 7, bits, rows, version, compression, masks=masks if compression else ())
    assert_reads_as(data, expected.astype(dtype))


RLE8 = bytes.fromhex("0207 0003 01020300 0000  0002 0201 0109 0000  0904 0001")
RLE8_ROWS = [[4, 4, 4, 4, 4], [0, 0, 9, 0, 0], [0, 0, 0, 0, 0], [7, 7, 1, 2, 3]]
RLE4 = bytes.fromhex("0512 0000  0005 34567000 0000  0003 89a0 01f0 0001")
RLE4_ROWS = [[0, 0, 0, 0, 0], [8, 9, 10, 15, 0], [3, 4, 5, 6, 7], [1, 2, 1, 2, 1]]


def with_runs(runs, bits=8, width=5, height=4):
    return bmp(width, height, bits, runs, compression=8 // bits, palette=PALETTE[:16])


@pytest.mark.parametrize(
    "data, rows",
    [
        (with_runs(RLE8), RLE8_ROWS),
        (with_runs(RLE8[:-2]), RLE8_ROWS),
        (with_runs(RLE8, height=-4), RLE8_ROWS[::-1]),
        (with_runs(RLE4, bits=4), RLE4_ROWS),
    ],
)
def test_runs_literals_and_skips(data, rows):
    assert_reads_as(data, PALETTE[np.array(rows)])


def test_runs_cut_anywhere_are_refused():
    for size in range(len(RLE8) - 2):
        assert "cut short" in refusal(with_runs(RLE8[:size]))


def test_a_missing_data_offset_and_last_padding_are_blemishes():
    indices = noise(13, 7, 1)
    data = bmp(13, 7, 8, bmp_rows(indices), palette=PALETTE)
    assert_same(read(data[:10] + bytes(4) + data[14:-3]), PALETTE[indices])


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_writing(channels):
    pixels = noise(13, 7, channels)
    data = write(pixels, "bmp")
    expected = pixels[..., [0, 0, 0, 1]] if channels == 2 else pixels
    assert struct.unpack_from("<I", data, 2) == (len(data),)
    assert_same(np.array(opened(data)), expected)
    assert_same(read(data), expected)


def test_resolution_and_profile_survive():
    profile = icc_profile()
    data = convert(saved(noise(13, 7), "JPEG", dpi=(300, 150), icc_profile=profile), "bmp")
    assert opened(data).info["dpi"] == pytest.approx((300, 150), abs=0.02)
    back = opened(convert(data, "jpg")).info
    assert (back["dpi"], back["icc_profile"]) == ((300, 150), profile)


def test_a_mask_keeps_its_palette():
    indices = noise(13, 7, 1)
    mask = opened(convert(bmp(13, 7, 8, bmp_rows(indices), palette=PALETTE), "bmp", "--mask"))
    assert_same(np.array(mask), indices)
    assert mask.getpalette() == PALETTE.ravel().tolist()
    assert "mask" in refusal(saved(noise(2, 2), "BMP"), "--mask")


REFUSALS = [
    (bmp(4, 4, 24, bytes(47)), "cut short"),
    (bmp(4, 4, 24, b"")[:30], "cut short"),
    (bmp(20000, 20000, 24, bytes(99)), "cut short"),
    (with_runs(b"\0\1", width=20000, height=20000), "cut short"),
    (bmp(4, -(2**31), 24, bytes(99)), "limit"),
    (bmp(-4, 4, 24, bytes(99)), "no pixels"),
    (bmp(1, 1, 64, bytes(8)), "64 bits"),
    (bmp(1, 1, 0, bytes(8), compression=4), "JPEG"),
    (bmp(1, 1, 24, bytes(8), version=64, compression=4), "RLE24"),
    (bmp(1, 1, 24, bytes(8), compression=1), "compression does not fit"),
    (bmp(1, 1, 16, bytes(8), compression=3, masks=(0x505, 0xF0, 0x2)), "bit masks"),
]


@pytest.mark.parametrize("data, cause", REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals(data, cause):
    assert cause in refusal(data)
