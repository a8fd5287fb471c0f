"""trim cuts an even border, or keeps the ink."""

from pathlib import Path

import numpy as np
import pytest

from image_files import read, saved
from support import DTYPES, apply, assert_independent_of_cutting, assert_same, noise, run, white
from trees import load, save


def framed(content, color, top=3, left=5, bottom=7, right=2):
    height, width = content.shape[:2]
    shape = (top + height + bottom, left + width + right, *content.shape[2:])
    image = np.full(shape, color, content.dtype)
    image[top : top + height, left : left + width] = content
    return image


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("color", [0, 1, (0.2, 0.9, 0.5), (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)])
def test_a_border_of_any_colour_goes(color, dtype):
    content = noise(30, 20, np.size(color), dtype)
    image = framed(content, np.array(color) * white(dtype))
    assert_same(apply("trim", image), content)
    assert_same(apply("trim", content), content)
    assert_same(apply("trim", image[:, :5]), image[:, :5])


@pytest.mark.parametrize("margins", [(0, 9, 0, 9), (4, 0, 4, 0), (0, 0, 0, 1), (0, 0, 6, 6)])
def test_the_border_may_lack_sides(margins):
    content = noise(90, 20)
    assert_same(apply("trim", framed(content, 0, *margins)), content)
    assert_independent_of_cutting("trim", framed(content, 0, *margins))


def test_only_the_outermost_colour_goes():
    inner = framed(noise(9, 9), 0)
    assert_same(apply("trim", framed(inner, 255)), inner)
    assert_same(apply("trim --color black", framed(inner, 255)), framed(inner, 255))
    assert_same(apply("trim --color white + trim --color 0", framed(inner, 255)), noise(9, 9))


@pytest.mark.parametrize("grain", [1, 3, 6])
def test_a_noisy_border_goes(grain):
    image = framed(np.zeros((200, 300, 3), np.uint8), 200, 90, 80, 70, 60)
    image = np.clip(np.random.default_rng(0).normal(image, grain), 0, 255).astype(np.uint8)
    assert_same(apply("trim", image), image[90:290, 80:380])


def test_jpeg_leaves_no_more_than_its_blocks():
    image = framed(noise(50, 40), 255, 35, 35, 35, 35)
    height, width, _ = read(saved(image, "JPEG", quality=75), chain="trim").shape
    assert 50 <= width <= 64
    assert 40 <= height <= 48


def test_tolerance_and_specks():
    content = np.zeros((8, 8), np.uint8)
    image = framed(content, 200)
    image[1, 1] = 170
    assert_same(apply("trim --tolerance 29", image), image[1:11, 1:13])
    for option in ["--tolerance 30", "--tolerance 12%", "--specks 1"]:
        assert_same(apply(f"trim {option}", image), content)


def test_dim_wide_samples_are_not_border():
    content = 500 + noise(9, 9, 1, np.uint16) // 64
    assert_same(apply("trim", framed(content, 0)), content)


def test_a_border_may_be_transparent_or_nan():
    image = noise(20, 20, 4)
    image[..., 3] = framed(np.full((10, 13), 255, np.uint8), 0)
    assert_same(read(saved(image, "PNG"), chain="trim"), image[3:13, 5:18])
    content = noise(9, 9, 1, np.float32)
    assert_same(apply("trim", framed(content, np.nan)), content)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 3])
def test_the_ink_is_kept(channels, dtype):
    page = np.full_like(noise(30, 20, channels, dtype), white(dtype))
    assert_same(apply("trim --like pillow", page), page)
    page[3, 20] = page[11, 4] = 0
    page[17, 27] = white(dtype) * 0.9
    assert_same(apply("trim --like pillow", page), page[3:12, 4:21])
    assert_same(apply("trim --threshold 250", page), page[3:18, 4:28])
    assert "exclude each other" in run("trim", "--like=pillow", "--specks=1", status=2).stderr


def test_a_mask_is_cut_as_its_image_is_in_each_tile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiles = [framed(noise(6, 5), 255, i, 7 - i, 9 - i, 1 + i) for i in (1, 4)]
    mask = noise(28, 14, 1)
    save(Path("in/a.png"), np.hstack(tiles))
    save(Path("masks/a.png"), mask)
    run("tile", "--size", 14, "+", "trim", "in", "--masks", "masks", "-o", "out/")
    first, second = (load(path) for path in sorted(Path("out").glob("*.mask.png")))
    assert_same(first, mask[1:6, 6:12])
    assert_same(second, mask[4:9, 17:23])
    result = run("trim", "--mask", "masks", "-o", "alone/", status=1)
    assert "run on the images, with --masks" in result.stderr
