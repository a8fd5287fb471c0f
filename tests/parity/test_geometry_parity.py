"""resize against Pillow and OpenCV, crop against torchvision, and affine against OpenCV."""

import cv2
import numpy as np
import pytest
from PIL import Image
from torchvision.transforms import functional

from support import apply, assert_same, data_folder, noise

PILLOW_FILTERS = ["nearest", "box", "bilinear", "bicubic", "lanczos"]
OPENCV_FILTERS = {
    "nearest": (cv2.INTER_NEAREST, 0),
    "bilinear": (cv2.INTER_LINEAR, 0),
    "bicubic": (cv2.INTER_CUBIC, 1),
    "box": (cv2.INTER_AREA, 1),
    "lanczos": (cv2.INTER_LANCZOS4, 1),
}
WARP_FILTERS = ["nearest", "bilinear", "bicubic"]
BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT_101,
}


@pytest.fixture(scope="module")
def photos():
    return [np.asarray(Image.open(path)) for path in sorted(data_folder("kodak").glob("*.png"))]


def odd_resizes():
    """Images of 1 to 4 channels, each with the size to give it."""
    sizes = [
        (1, 1, 1, 1),
        (1, 1, 5, 3),
        (2, 3, 1, 1),
        (9, 1, 4, 6),
        (1, 9, 6, 4),
        (30, 20, 30, 7),
        (30, 20, 41, 20),
        (3, 400, 5, 90),
        (3, 300, 5, 90),
        (999, 7, 3, 9),
        (9, 9, 9, 9),
    ]
    sizes += [(98, 24, 49, 12)] * 4 + [(99, 24, 33, 8), (20, 10, 60, 40)]
    sizes += np.random.default_rng(1).integers(1, 150, (40, 4)).tolist()
    for i, (width, height, *size) in enumerate(sizes):
        yield noise(width, height, 1 + i % 4), tuple(size)


def photo_resizes(photos):
    sizes = [(341, 256), (384, 256), (224, 224), (1000, 333), (801, 790), (50, 33)]
    return zip(photos, sizes * len(photos), strict=False)


def check_pillow(cases, name):
    for image, (width, height) in cases:
        expected = Image.fromarray(image).resize((width, height), Image.Resampling[name.upper()])
        result = apply(f"resize --size {width}x{height} --filter {name}", image)
        assert_same(result, np.asarray(expected))


def check_opencv(cases, name):
    flag, tolerance = OPENCV_FILTERS[name]
    for image, (width, height) in cases:
        result = apply(f"resize --size {width}x{height} --filter {name} --like opencv", image)
        assert_same(result, cv2.resize(image, (width, height), interpolation=flag), tolerance)


@pytest.mark.parametrize("name", PILLOW_FILTERS)
@pytest.mark.parametrize("check", [check_pillow, check_opencv])
def test_resize_on_odd_sizes(check, name):
    check(odd_resizes(), name)


@pytest.mark.parametrize("name", PILLOW_FILTERS)
@pytest.mark.parametrize("check", [check_pillow, check_opencv])
def test_resize_on_photos(check, name, photos):
    check(photo_resizes(photos), name)


def test_every_colour_and_alpha_is_weighted_like_pillow():
    levels = np.dstack(np.mgrid[:256, :256]).astype(np.uint8)
    check_pillow([(levels, (256, 512)), (levels, (255, 256))], "bicubic")


def test_short_side_and_centre_crop_equal_torchvision():
    for width, height, short, kept in np.random.default_rng(2).integers(1, 60, (40, 4)).tolist():
        image = noise(width, height)
        expected = functional.center_crop(functional.resize(Image.fromarray(image), short), kept)
        result = apply(f"resize --short {short} --filter bilinear + crop --center {kept}", image)
        assert_same(result, np.asarray(expected))


@pytest.mark.parametrize("box", [(3, 4, 10, 5), (-3, -2, 10, 5), (15, 8, 10, 9)])
def test_box_crop_equals_torchvision(box):
    image, (x, y, width, height) = noise(20, 12, 4), box
    expected = functional.crop(Image.fromarray(image), y, x, height, width)
    assert_same(apply(f"crop --box {x},{y},{width},{height}", image), np.asarray(expected))


def check_warp(image, move, matrix, name, border):
    flag, tolerance = OPENCV_FILTERS[name]
    warp = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    expected = warp(
        image,
        matrix,
        image.shape[1::-1],
        flags=flag,
        borderMode=BORDERS[border],
        borderValue=(90, 90, 90, 255),
    )
    result = apply(f"affine {move} --filter {name} --border {border} --fill 90", image)
    assert_same(result, expected, tolerance)


def check_rotation(image, degrees, scale, name, border):
    centre = (image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2
    matrix = cv2.getRotationMatrix2D(centre, degrees, scale)
    check_warp(image, f"--rotate {degrees} --scale {scale}", matrix, name, border)


def matrix_option(matrix):
    return "--matrix " + ",".join(map(repr, matrix.ravel().tolist()))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", WARP_FILTERS)
def test_affine_on_odd_sizes(name, border):
    rng = np.random.default_rng(3)
    for i, size in enumerate([(1, 1), (2, 1), (1, 5), (3, 3), *rng.integers(4, 300, (8, 2))]):
        image = noise(*size, [1, 3, 4][i % 3])
        if i % 3 == 2:
            image[..., 3] = 255  # OpenCV does not weight colour by alpha.
        matrix = rng.uniform(-1, 1, (2, 3)) * [0.6, 0.6, 9] + np.eye(2, 3)
        check_warp(image, matrix_option(matrix), matrix, name, border)
        check_rotation(image, [90, 45, -17.5, 180][i % 4], [1, 0.4, 2][i % 3], name, border)


@pytest.mark.parametrize("name", WARP_FILTERS)
def test_affine_on_photos(name, photos):
    for i, photo in enumerate(photos):
        check_rotation(photo, 31 * i + 7, 0.7 + i / 10, name, list(BORDERS)[i % 3])


@pytest.mark.parametrize("name", WARP_FILTERS)
def test_perspective(name):
    matrix = np.array(
        [[0.9137, 0.1173, -4.171], [-0.2119, 1.0713, 9.377], [0.001313, -0.000719, 1]]
    )
    check_warp(noise(211, 130), matrix_option(matrix.T), matrix, name, "constant")
