"""morph, against the extremes of shifted copies."""

import numpy as np
import pytest

from support import DTYPES, apply, assert_independent_of_cutting, assert_same, noise, run

OPS = ["erode", "dilate", "open", "close", "gradient", "tophat", "blackhat"]


def footprint(shape, width, height):
    y, x = np.ogrid[:height, :width]
    y, x = y - height // 2, x - width // 2
    if shape == "disc":
        return abs(x) <= np.rint(width // 2 * np.sqrt(1 - (y / (height // 2)) ** 2))
    return (x == 0) | (y == 0) | (shape == "square")


def extreme(pick, image, window):
    margins = [(side // 2, side // 2) for side in window.shape] + [(0, 0)] * (image.ndim - 2)
    padded = np.pad(image, margins, constant_values=np.nan)
    height, width = image.shape[:2]
    return pick.reduce([padded[y : y + height, x : x + width] for y, x in np.argwhere(window)])


def model(op, image, window):
    own = np.float32(image)
    low, high = extreme(np.fmin, own, window), extreme(np.fmax, own, window)
    opened, closed = extreme(np.fmax, low, window), extreme(np.fmin, high, window)
    results = [low, high, opened, closed, high - low, own - opened, closed - own]
    result = results[OPS.index(op)]
    return result if image.dtype == np.float32 else np.maximum(result, 0).astype(image.dtype)


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("shape", ["square", "disc", "cross"])
def test_every_operation_and_shape(op, shape):
    for size, window, channels, dtype in [
        ((67, 41), (3, 3), 3, np.uint8),
        ((67, 41), (19, 11), 1, np.uint8),
        ((37, 30), (4, 10), 3, np.uint16),
        ((37, 30), (7, 9), 1, np.float32),
        ((5, 3), (17, 17), 1, np.uint8),
        ((1, 1), (2, 2), 3, np.uint8),
        ((9, 14), (5, 11), 256, np.uint16),
    ]:
        image = noise(*size, channels, dtype)
        actual = apply("morph --op {} --shape {} -k {}x{}".format(op, shape, *window), image)
        assert_same(actual, model(op, image, footprint(shape, *window)))


@pytest.mark.parametrize("window", [(1, 1), (70, 1), (1, 70)])
def test_lines(window):
    image = noise(150, 150, 1, np.uint16)
    actual = apply("morph --op open -k {}x{}".format(*window), image)
    assert_same(actual, model("open", image, footprint("square", *window)))


def test_nan_takes_no_part():
    image = noise(70, 40, 1, np.float32) - 0.5
    image[image > 0.3] = np.nan
    image[5:30, 5:30] = np.nan
    for op, shape in [("erode", "square"), ("close", "disc")]:
        actual = apply(f"morph --op {op} --shape {shape} -k 9", image)
        assert_same(actual, model(op, image, footprint(shape, 9, 9)))


def test_a_difference_keeps_alpha():
    image = noise(20, 20, 4)
    result = apply("convert --channels 4 + morph --op gradient", image)
    assert_same(result[..., 3], image[..., 3])
    assert_same(result[..., :3], model("gradient", image[..., :3], footprint("square", 3, 3)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("options", ["tophat -k 12", "close -k 9 --shape disc", "gradient -k 9"])
def test_cutting(options, dtype):
    assert_independent_of_cutting(f"morph --op {options}", noise(83, 120, 3, dtype))


@pytest.mark.parametrize("options, message", [("", "needs --op"), ("--op open -k 4096", "4095")])
def test_bad_options(options, message):
    assert message in run("morph", *options.split(), "-f", "npy", status=2).stderr
