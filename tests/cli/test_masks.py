"""Masks in every form that tools save them in."""

import json

import numpy as np
import pytest
from PIL import Image

from handmade import tiff
from image_files import convert, opened, read, saved
from support import assert_same, noise, npy_bytes, run

LABELS = noise(23, 17, 1) % 7
GRAY, RGB, WHITE_IS_ZERO = 1, 2, 0
NUMBERS = [(npy_bytes, dtype) for dtype in ["i1", "i4", ">i4", "i8", "f2", "f4", "f8"]] + [
    (lambda labels: tiff(labels, GRAY, order=">", tile=(16, 16)), dtype)
    for dtype in ["i1", "i2", "i4", "u4", "i8", "u8", "f4", "f8"]
]


def tensor(data, *options):
    return read(data, "--mask", *options, chain="tensorize")[0, 0]


def failure(data, *words):
    return run(*words, "--mask", stdin=data, status=1).stderr


def counts(data):
    found = json.loads(run("stats", "--mask", "--json", stdin=data).stdout)["mask_labels"]
    return {entry["label"]: entry["pixels"] for entry in found}


@pytest.mark.parametrize("save, dtype", NUMBERS)
def test_numbers_of_any_type_are_labels(save, dtype):
    data = save(LABELS.astype(dtype))
    for name, wanted in [("u8", np.uint8), ("u16", np.uint16), ("i64", np.int64)]:
        assert_same(tensor(data, "--dtype", name), LABELS.astype(wanted))
    assert_same(tensor(data), LABELS.astype(np.float32 if "f" in dtype else np.int64))
    assert_same(np.asarray(opened(convert(data, "png", "--mask"))), LABELS)
    assert counts(data) == dict(enumerate(np.bincount(LABELS.ravel())))


@pytest.mark.parametrize("dtype", ["i4", "i8", "f4"])
@pytest.mark.parametrize("label", [-100, 70000, 2**24 - 1])
def test_labels_past_u16_fit_only_i64(label, dtype):
    labels = np.where(LABELS == 3, label, LABELS.astype(int))
    data = npy_bytes(labels.astype(dtype))
    assert_same(tensor(data, "--dtype", "i64"), labels)
    assert counts(data) == dict(zip(*np.unique(labels, return_counts=True), strict=True))
    assert str(label) in failure(data, "tensorize", "--dtype", "u16", "-f", "npy")
    assert str(label) in failure(data, "convert", "-f", "png")


def test_a_file_is_as_deep_as_its_labels_and_their_fill_need():
    data = npy_bytes(LABELS.astype("i4"))
    assert_same(read(npy_bytes(LABELS.astype("i4") * 300), "--mask"), LABELS.astype("u2") * 300)
    padded = read(data, "--mask", "--mask-fill", 999, chain="pad --size 23x19")
    assert_same(padded, np.pad(LABELS.astype("u2"), [(1, 1), (0, 0)], constant_values=999))


def test_a_label_that_a_float_would_round_is_refused():
    assert "limit of 16777215" in failure(npy_bytes(np.array([[2**24 + 1]])), "convert")


@pytest.mark.parametrize("odd", [0.5, np.nan, np.inf])
def test_other_floats_can_be_moved_but_are_no_labels(odd):
    depths = np.where(LABELS == 3, odd, LABELS).astype(np.float32)
    data = npy_bytes(depths)
    assert_same(read(data, "--mask", chain="flip --vertical"), depths[::-1])
    assert_same(tensor(data), depths)
    for words in ["tensorize --dtype i64 -f npy", "convert -f png", "stats"]:
        assert "whole numbers" in run(*words.split(), "--mask", stdin=data, status=None).stderr


EQUAL = np.dstack([LABELS] * 3)
OPAQUE = np.dstack([EQUAL, np.full_like(LABELS, 255)])


@pytest.mark.parametrize(
    "data",
    [
        *(saved(EQUAL, name) for name in ["PNG", "BMP", "PPM", "TIFF"]),
        *(saved(OPAQUE, name) for name in ["PNG", "TIFF"]),
        saved(EQUAL, "WEBP", lossless=True),
        tiff(EQUAL.astype("i4"), RGB, planar=True),
        npy_bytes(EQUAL),
    ],
    ids=range(9),
)
def test_equal_colours_are_one_label(data):
    assert_same(read(data, "--mask", chain="crop --box 3,5,9,8"), LABELS[5:13, 3:12])
    assert "warning" not in run("convert", "--mask", stdin=data).stderr


def test_one_pixel_of_colour_or_of_other_alpha_is_refused():
    for channel, cause in [(2, "in colour"), (3, "alpha")]:
        pixels = OPAQUE.copy()
        pixels[-1, -1, channel] ^= 1
        assert cause in failure(saved(pixels, "PNG"), "convert")
    assert "in colour" in failure(npy_bytes(EQUAL[..., :2]), "convert")


@pytest.mark.parametrize("bits, dtype", [(1, np.uint8), (8, np.uint8), (16, np.uint16)])
def test_white_as_zero_does_not_invert_labels(bits, dtype):
    labels = (LABELS % 2).astype(dtype)
    assert_same(read(tiff(labels, WHITE_IS_ZERO, bits), "--mask"), labels)


def test_a_lossy_mask_draws_a_warning():
    for data in [saved(LABELS, "JPEG"), saved(np.zeros_like(EQUAL), "WEBP")]:
        assert "false labels" in run("convert", "--mask", "-f", "png", stdin=data).stderr


@pytest.mark.parametrize(
    "chain, blends",
    [
        ("resize --size 11", True),
        ("resize-bicubic --size 11", True),
        ("affine --rotate 10", True),
        ("resize --size 11 --filter nearest", False),
        ("resize --size 11 --mask", False),
        ("affine --rotate 90 --expand + crop --center 5", False),
    ],
)
def test_blending_a_palette_draws_a_warning(chain, blends):
    mask = Image.fromarray(LABELS)
    mask.putpalette(noise(7, 1).tobytes())
    assert ("--mask" in run(*chain.split(), stdin=saved(mask, "PNG")).stderr) == blends
    assert "--mask" not in run(*chain.split(), stdin=saved(LABELS, "PNG")).stderr


@pytest.mark.parametrize(
    "chain, is_idle",
    [("median + equalize", True), ("median + flip --vertical", False), ("convert", False)],
)
def test_a_chain_that_a_mask_skips_says_so(chain, is_idle):
    said = run(*chain.split(), "--mask", stdin=saved(LABELS, "PNG")).stderr
    assert ("skips every step" in said) == is_idle
