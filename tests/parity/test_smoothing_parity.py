"""mean, median, gauss and threshold against OpenCV and scikit-image."""

import functools

import cv2
import numpy as np
import pytest
from skimage.filters import threshold_sauvola

from support import apply, assert_same, data_folder, noise

SIZES = [(1, 1), (1, 9), (9, 1), (2, 3), (5, 5), (33, 7), (67, 41), (131, 70)]


@functools.cache
def photos(channels):
    mode = cv2.IMREAD_GRAYSCALE if channels == 1 else cv2.IMREAD_COLOR
    return [cv2.imread(str(path), mode) for path in sorted(data_folder("kodak").glob("*.png"))]


@pytest.fixture(params=["odd sizes", "kodak"])
def images(request):
    """Gives test images by their channel count. Of the photos it takes `count`."""
    if request.param == "kodak":
        return lambda channels, count=None: photos(channels)[:count]
    return lambda channels, count=None: [noise(*size, channels) for size in SIZES]


def assert_matches(images, chain, peer, tolerance=0):
    assert images
    for image in images:
        actual, expected = apply(chain, image), peer(image)
        if not np.array_equal(actual, expected):
            assert_same(actual, expected, tolerance)


@pytest.mark.parametrize("size", [3, 5, 7, 9, 11, 15, 31, 101, 255])
def test_mean(images, size):
    assert_matches(
        images(1, 3) + images(3, 2),
        f"mean -k {size}",
        lambda image: cv2.blur(image, (size, size)),
        tolerance=int(size > 101),
    )


@pytest.mark.parametrize("size", [3, 5, 7, 9, 15, 31, 255])
def test_median(images, size):
    assert_matches(
        images(1, 3) + images(3, 1), f"median -k {size}", lambda image: cv2.medianBlur(image, size)
    )


def gauss_chain(size, sigma):
    return "gauss" + (f" -k {size}" if size else "") + (f" -s {sigma}" if sigma else "")


@pytest.mark.parametrize(
    "size, sigma",
    [(0, sigma) for sigma in [0.2, 0.35, 0.75, 1, 1.25, 2, 5, 17.3, 60]]
    + [(size, 0) for size in [3, 5, 7, 9, 11, 31]]
    + [(3, 9), (5, 50), (21, 1)],
)
def test_gauss(images, size, sigma):
    assert_matches(
        images(1, 2) + images(3, 1),
        gauss_chain(size, sigma),
        lambda image: cv2.GaussianBlur(image, (size, size), sigma),
    )


@pytest.mark.parametrize("size, sigma", [(0, 0.8), (0, 3), (5, 0), (9, 0), (15, 0)])
def test_gauss_f32(size, sigma):
    assert_matches(
        [noise(*extent, 3, np.float32) for extent in SIZES],
        gauss_chain(size, sigma),
        lambda image: cv2.GaussianBlur(image, (size, size), sigma),
        tolerance=1e-6,
    )


@pytest.fixture
def without_ipp():
    """IPP's Otsu breaks ties in another way than OpenCV's own."""
    was_used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(was_used)


@pytest.mark.usefixtures("without_ipp")
@pytest.mark.parametrize(
    "options, value, high, flags",
    [
        ("-t 127", 127, 255, cv2.THRESH_BINARY),
        ("-t 99.9 --high 1 --invert", 99.9, 1, cv2.THRESH_BINARY_INV),
        ("--otsu", 0, 255, cv2.THRESH_OTSU),
        ("--triangle", 0, 255, cv2.THRESH_TRIANGLE),
    ],
)
def test_global_thresholds(images, options, value, high, flags):
    constants = [np.full((3, 4), level, np.uint8) for level in [0, 1, 127, 128, 254, 255]]
    assert_matches(
        images(1) + constants,
        f"threshold {options}",
        lambda image: cv2.threshold(image, value, high, flags)[1],
    )


@pytest.mark.parametrize("name", ["mean", "gauss"])
@pytest.mark.parametrize(
    "block, offset, invert",
    [
        (31, 10, False),
        (3, 0, False),
        (9, 2.5, True),
        (11, 2, False),
        (51, -1.5, True),
        (101, 0, False),
    ],
)
def test_adaptive(images, name, block, offset, invert):
    method = cv2.ADAPTIVE_THRESH_MEAN_C if name == "mean" else cv2.ADAPTIVE_THRESH_GAUSSIAN_C
    kind = cv2.THRESH_BINARY_INV if invert else cv2.THRESH_BINARY
    assert_matches(
        images(1),
        f"threshold --adaptive {name} --block {block} --offset {offset}" + " --invert" * invert,
        lambda image: cv2.adaptiveThreshold(image, 255, method, kind, block, offset),
    )


@pytest.mark.parametrize("block, sensitivity", [(31, 0.2), (3, 0), (75, 0.5)])
def test_sauvola(images, block, sensitivity):
    assert_matches(
        images(1, 6),
        f"threshold --sauvola --block {block} --sensitivity {sensitivity}",
        lambda image: (image > threshold_sauvola(image, block, sensitivity)) * np.uint8(255),
    )
