"""convolve against NumPy, and sharpen against Pillow."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from support import DTYPES, apply, assert_independent_of_cutting, assert_same, noise, run, white
from tone_models import store

RANDOM = np.random.default_rng(0)
KERNELS = {
    "one": np.array([[0.5]]),
    "zeros": np.zeros((3, 3)),
    "sobel": np.outer([1, 2, 1], [-1, 0, 1]),
    "row": RANDOM.random((1, 6)) / 3,
    "column": RANDOM.random((5, 1)) / 3,
    "even": RANDOM.normal(0.1, 0.2, (4, 2)),
    "sparse": np.eye(7)[::-1] / 7,
    "dense": RANDOM.normal(0.01, 0.05, (9, 11)),
    "separable": np.outer(RANDOM.normal(0.1, 0.1, 8), RANDOM.normal(0.1, 0.1, 13)),
}


def correlate(image, kernel):
    margins = [(side // 2, side // 2) for side in kernel.shape] + [(0, 0)] * (image.ndim - 2)
    padded = np.pad(image.astype(float), margins, "reflect")
    height, width = image.shape[:2]
    return sum(w * padded[y : y + height, x : x + width] for (y, x), w in np.ndenumerate(kernel))


def saved(folder, kernel):
    np.savetxt(folder / "kernel.txt", kernel)
    return "--kernel", folder / "kernel.txt"


def assert_close(actual, exact, dtype):
    """Only a sum near a half may round the other way: u8 has fixed-point weights."""
    if dtype == np.float32:
        assert_same(actual, np.float32(exact), 2e-6)
    else:
        slack = 1 / 16 if dtype == np.uint8 else 2e-6 * white(dtype)
        assert (actual.shape, actual.dtype) == (exact.shape, dtype)
        assert abs(actual - np.clip(exact, 0, white(dtype))).max() <= 0.5 + slack


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_kernels(tmp_path, name, dtype):
    for shape in [(1, 1, 1), (3, 2, 3), (67, 41, 3), (6, 5, 256)]:
        image = noise(*shape, dtype)
        actual = apply("convolve", image, *saved(tmp_path, KERNELS[name]))
        assert_close(actual, correlate(image, KERNELS[name]), dtype)


@pytest.mark.parametrize("weight", [0.5, 300.3, 4e4])
def test_bytes_round_half_to_even_with_weights_of_any_size(tmp_path, weight):
    image, kernel = noise(99, 9, 1) // 64, np.array([[weight, 1 - weight]])
    actual = apply("convolve", image, *saved(tmp_path, kernel))
    assert_same(actual, store(correlate(image, kernel), np.uint8))


@pytest.mark.parametrize("name", ["dense", "separable"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_normalize_offset_and_alpha(tmp_path, name, dtype):
    image, kernel = noise(30, 20, 4, dtype), -7 * KERNELS[name]
    chain = "convert --channels 4 + convolve --normalize --offset -25%"
    actual = apply(chain, image, *saved(tmp_path, kernel))
    exact = correlate(image[..., :3], kernel / kernel.sum()) - white(dtype) / 4
    assert_close(actual[..., :3], exact, dtype)
    assert_same(actual[..., 3], image[..., 3])


@pytest.mark.parametrize("name", ["even", "dense", "separable"])
def test_cutting_a_convolution(tmp_path, name):
    chain = "convolve {} {}".format(*saved(tmp_path, KERNELS[name]))
    for dtype in (np.uint8, np.float32):
        assert_independent_of_cutting(chain, noise(83, 90, 3, dtype))


@pytest.mark.parametrize(
    "text, option, message",
    [
        ("1 2\n3\n", "", "line 2"),
        ("1 0 -1\n", "--normalize", "sum to 0"),
        ("1\n1e300\n", "", "line 2: a weight is beyond"),
        ("1\n" * 256, "", "at most 255x255"),
    ],
)
def test_bad_kernels(tmp_path, text, option, message):
    (tmp_path / "k.txt").write_text(text)
    words = ["convolve", "--kernel", tmp_path / "k.txt", *option.split(), "-f", "npy"]
    assert message in run(*words, status=2).stderr


@pytest.mark.parametrize(
    "radius, percent, threshold",
    [(2, 150, 3), (0, 150, 0), (0.3, 999, 0), (1, 80, 10), (2.45, 100, 0), (30, 50, 1)],
)
def test_sharpen_equals_pillow(radius, percent, threshold):
    chain = f"sharpen --radius {radius} --percent {percent} --threshold {threshold}"
    for shape in [(1, 1, 3), (2, 9, 1), (9, 2, 4), (67, 300, 1), (70, 130, 3)]:
        image = noise(*shape) // 2 + 60
        expected = Image.fromarray(image).filter(
            ImageFilter.UnsharpMask(radius, percent, threshold)
        )
        assert_same(apply(chain, image), np.array(expected))


@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_sharpen_deeper_samples(dtype):
    """A box of 3 samples, and 3/8 of one on each side, has a third of the variance 2 * 2."""
    image = noise(40, 150, 1, dtype)
    box = np.array([3, 8, 8, 8, 3]) / 30
    blurred = image.astype(float)
    for _ in range(6):
        blurred = np.array([np.convolve(np.pad(row, 2, "edge"), box, "valid") for row in blurred]).T
    detail = image - blurred
    expected = image + 1.5 * detail * (abs(detail) > 0.2 * white(dtype))
    actual = apply("sharpen --threshold 51", image)
    assert_same(actual, store(expected, dtype), 1 if dtype == np.uint16 else 1e-6)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("bands", [13, 256])
def test_each_band_is_sharpened_on_its_own(bands, dtype):
    image = noise(21, 18, bands, dtype)
    assert_same(apply("sharpen", image)[..., -1], apply("sharpen", image[..., -1].copy()))


@pytest.mark.parametrize("dtype", DTYPES)
def test_cutting_a_sharpening(dtype):
    assert_independent_of_cutting("sharpen --radius 3", noise(83, 290, 3, dtype))
