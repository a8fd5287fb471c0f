"""morph and convolve against OpenCV, and sharpen against Pillow."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter

from support import DTYPES, apply, assert_same, data_folder, noise

OPS = ["erode", "dilate", "open", "close", "gradient", "tophat", "blackhat"]
SHAPES = {"square": cv2.MORPH_RECT, "disc": cv2.MORPH_ELLIPSE, "cross": cv2.MORPH_CROSS}


def photo():
    return np.array(Image.open(min(data_folder("kodak").glob("*.png"))))[:300, :400]


def assert_morph(op, shape, size, image):
    element = cv2.getStructuringElement(SHAPES[shape], size)
    expected = cv2.morphologyEx(image, getattr(cv2, f"MORPH_{op.upper()}"), element)
    assert_same(
        apply("morph --op {} --shape {} -k {}x{}".format(op, shape, *size), image), expected
    )


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("shape", SHAPES)
def test_morph(op, shape):
    assert_morph(op, shape, (15, 15), photo())
    assert_morph(op, shape, (3, 3), noise(67, 41, 3, np.float32))
    assert_morph(op, shape, (6, 9), noise(67, 41, 1, np.uint16))
    assert_morph(op, shape, (9, 9), noise(3, 2, 1))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shapes_of_windows(shape):
    point = np.pad(np.uint8([[255]]), 130)
    squares = [(side, side) for side in [*range(1, 24), 50, 101, 255]]
    for size in [*squares, (1, 8), (9, 1), (2, 7), (40, 3), (5, 30)]:
        assert_morph("dilate", shape, size, point)


@pytest.mark.parametrize("size", [(1, 5), (2, 2), (3, 3), (7, 4), (15, 15), (31, 31)])
@pytest.mark.parametrize("dtype", DTYPES)
def test_convolve(size, dtype, tmp_path):
    random = np.random.default_rng(size)
    image = photo() if dtype == np.uint8 else noise(67, 41, 3, dtype)
    for kernel in [random.normal(1, 2, size), np.outer(*map(random.random, size))]:
        kernel /= abs(kernel).sum()
        np.savetxt(tmp_path / "k.csv", kernel, delimiter=",")
        actual = apply("convolve", image, "--kernel", tmp_path / "k.csv")
        assert_same(actual, cv2.filter2D(image, -1, kernel), 1e-5 if dtype == np.float32 else 1)


def test_sharpen():
    image = photo()
    for radius in [*np.geomspace(0.05, 1000, 30).round(2), *range(1, 11)]:
        expected = Image.fromarray(image).filter(ImageFilter.UnsharpMask(float(radius)))
        assert np.array_equal(apply(f"sharpen --radius {radius}", image), expected), radius
