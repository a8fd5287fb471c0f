"""crop, pad and flip, which only move pixels, and --fill."""

import numpy as np
import pytest

from support import (
    DTYPES,
    apply,
    assert_independent_of_cutting,
    assert_same,
    noise,
    npy_bytes,
    run,
)


def padded(image, rows, columns):
    return np.pad(image, [rows, columns, (0, 0)][: image.ndim])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pixels_move_unchanged(channels, dtype):
    image = noise(43, 21, channels, dtype)
    for chain, expected in {
        "flip --horizontal": image[:, ::-1],
        "flip --vertical": image[::-1],
        "flip --horizontal --vertical": image[::-1, ::-1],
        "affine --rotate 90 --expand": np.rot90(image),
        "affine --rotate -90 --expand": np.rot90(image, -1),
        "crop --box 5,3,30,7": image[3:10, 5:35],
        "crop --box -2,19,50,4": padded(image[19:], (0, 2), (2, 5)),
        "pad --size 46x26": padded(image, (2, 3), (1, 2)),
    }.items():
        assert_same(apply(chain, image), expected)


@pytest.mark.parametrize(
    ("rounding", "starts"),
    [("even", [0, 0, 1, 2, 2, 2, 3, 4]), ("floor", [0, 0, 1, 1, 2, 2, 3, 3])],
)
def test_centre_crop_rounding(rounding, starts):
    for margin, start in enumerate(starts):
        image = noise(4 + margin, 3 + margin)
        result = apply(f"crop --center 4x3 --round {rounding}", image)
        assert_same(result, image[start : start + 3, start : start + 4])


def test_centre_crop_pads_a_smaller_side():
    image = noise(3, 10)
    assert_same(apply("crop --center 6", image), padded(image[2:8], (0, 0), (1, 2)))


def test_pad_never_crops():
    image = noise(9, 4)
    assert_same(apply("pad --size 6", image), padded(image, (1, 1), (0, 0)))
    assert_same(apply("pad --multiple 4", image), padded(image, (0, 0), (1, 2)))


@pytest.mark.parametrize(
    ("fill", "channels", "dtype", "expected"),
    [
        ("0", 4, np.uint8, [0, 0, 0, 0]),
        ("0,0,0", 4, np.uint8, [0, 0, 0, 255]),
        ("114", 3, np.uint8, [114, 114, 114]),
        ("114", 4, np.uint8, [114, 114, 114, 255]),
        ("1,2,3", 4, np.uint16, [1, 2, 3, 65535]),
        ("1,2,3,4", 4, np.uint8, [1, 2, 3, 4]),
        ("1,2,3,4", 3, np.uint8, [1, 2, 3]),
        ("9,7", 4, np.uint8, [9, 9, 9, 7]),
        ("9,7", 2, np.uint8, [9, 7]),
        ("255,0,0", 2, np.uint8, [76, 255]),
        ("255,255,255", 1, np.uint8, 255),
        ("-0.5", 2, np.float32, [-0.5, 1]),
    ],
)
def test_a_fill_suits_any_image(fill, channels, dtype, expected):
    result = apply(f"pad --size 3 --fill {fill}", noise(1, 1, channels, dtype))
    assert result[0, 0].tolist() == result[1, 2].tolist() == expected


@pytest.mark.parametrize(
    "chain",
    [
        "flip --horizontal",
        "flip --horizontal --vertical",
        "affine --rotate 90 --expand",
        "affine --rotate 270 --scale -1,1 --expand",
        "crop --center 9x70",
        "pad --size 200x150 --fill 1",
    ],
)
def test_any_cutting_gives_the_same_pixels(chain):
    rng = np.random.default_rng(list(chain.encode()))
    for dtype in DTYPES:
        assert_independent_of_cutting(
            chain, noise(*rng.integers(1, 90, 2), rng.integers(1, 5), dtype)
        )


@pytest.mark.parametrize(
    ("chain", "status", "words"),
    [
        ("flip", 2, "--horizontal"),
        ("crop", 2, "--center"),
        ("crop --box 1,1,0,2", 2, "--box"),
        ("crop --box 1,1,2", 2, "--box"),
        ("crop --box 0,0,2,2 --round floor", 2, "--round"),
        ("crop --box 4,0,2,2", 1, "outside the 4x4 image"),
        ("pad", 2, "--multiple"),
        ("pad --size 9 --fill 1,2,3,4,5", 1, "--fill"),
        ("pad --size 9 --fill 256", 1, "--fill 256"),
    ],
)
def test_refusals(chain, status, words):
    assert words in run(*chain.split(), stdin=npy_bytes(noise(4, 4)), status=status).stderr


@pytest.mark.parametrize(
    ("border", "mode"), [("replicate", "edge"), ("reflect", "reflect"), ("symmetric", "symmetric")]
)
@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 3), (31, 40)])
def test_pad_with_the_images_own_pixels(border, mode, width, height):
    image = noise(width, height, 3, np.uint16)
    for anchor, rows, columns in [
        ("center", (6, 7), (6, 7)),
        ("top-left", (0, 13), (0, 13)),
        ("bottom", (13, 0), (6, 7)),
        ("right", (6, 7), (13, 0)),
    ]:
        chain = f"pad --at-least 13 --border {border} --anchor {anchor}"
        assert_same(apply(chain, image), np.pad(image, [rows, columns, (0, 0)], mode))
    assert_independent_of_cutting(f"pad --at-least 21 --border {border}", image)


def test_pad_to_a_square_and_past_a_multiple():
    image = noise(8, 3)
    assert_same(apply("pad --square", image), padded(image, (2, 3), (0, 0)))
    chain = "pad --multiple 4 --at-least 1 --anchor top-left"
    assert_same(apply(chain, image), padded(image, (0, 1), (0, 4)))


def test_centre_crop_can_round_up_and_pad_before():
    image = noise(3, 9)
    result = apply("crop --center 6 --round ceil --odd-pad before", image)
    assert_same(result, padded(image[2:8], (0, 0), (2, 1)))


def test_turn_moves_only_what_lies_the_other_way():
    wide, square = noise(5, 3), noise(4, 4)
    assert_same(apply("turn --to portrait", wide), np.rot90(wide, -1))
    assert_same(apply("turn --to portrait --anticlockwise", wide), np.rot90(wide))
    assert_same(apply("turn --to landscape", wide), wide)
    assert_same(apply("turn --to landscape", square), square)
