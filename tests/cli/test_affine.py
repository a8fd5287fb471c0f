"""affine: how its options compose, and its pixels against a plain NumPy model."""

import numpy as np
import pytest

from geometry_models import cubic, solid_noise
from support import (
    DTYPES,
    apply,
    assert_independent_of_cutting,
    assert_same,
    noise,
    npy_bytes,
    run,
    white,
)

FILTERS = ["nearest", "bilinear", "bicubic"]
BORDERS = ["constant", "replicate", "reflect"]
MARGIN = 100


def numbers(matrix):
    return ",".join(repr(float(value)) for value in np.ravel(matrix))


def model(image, inverse, name, border, fill):
    """Samples at inverse @ (x, y, 1), to 1/32 of a pixel."""
    height, width = image.shape[:2]
    pixels = np.atleast_3d(image).astype(np.float64)
    margins = [(MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)]
    canvas = np.pad(pixels, margins, "reflect" if border == "reflect" else "edge")
    if border == "constant":
        canvas[:] = fill
        canvas[MARGIN:-MARGIN, MARGIN:-MARGIN] = pixels
    rows, columns = np.mgrid[:height, :width]
    x, y, w = np.tensordot(inverse, [columns, rows, np.ones_like(rows)], 1)
    x, y = x / w + MARGIN, y / w + MARGIN
    if name == "nearest":
        result = canvas[np.floor(y + 0.5).astype(int), np.floor(x + 0.5).astype(int)]
    else:
        result = interpolate(canvas, np.rint(x * 32) / 32, np.rint(y * 32) / 32, name)
    if image.dtype != np.float32:
        result = np.clip(np.rint(result), 0, white(image.dtype))
    return result.astype(image.dtype).reshape(image.shape)


def interpolate(canvas, x, y, name):
    def weight(distance):
        return cubic(distance, -0.75) if name == "bicubic" else np.maximum(1 - abs(distance), 0)

    weighted = canvas.shape[2] % 2 == 0
    if weighted:
        canvas[..., :-1] *= canvas[..., -1:]
    result = sum(
        (weight(row - y) * weight(column - x))[..., None] * canvas[row, column]
        for row in (y.astype(int) + tap for tap in range(-1, 3))
        for column in (x.astype(int) + tap for tap in range(-1, 3))
    )
    if weighted:
        result[..., :-1] /= result[..., -1:]
    return result


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(np.uint8, 1), (np.uint16, 1), (np.float32, 1e-5)]
)
def test_pixels_follow_the_model(border, name, dtype, tolerance):
    inverse = np.array([[27, 11, -70], [-9, 35, 13], [0, 0, 32]]) / 32
    for channels, size in [(1, (37, 21)), (2, (30, 9)), (3, (1, 1)), (4, (33, 20))]:
        image = solid_noise(*size, channels, dtype)
        fill = (white(dtype) * np.array([0.2, 0.4, 0.6, 0.8])[-channels:]).astype(dtype)
        options = f"--filter {name} --border {border} --fill {numbers(fill)}"
        result = apply(f"affine --matrix {numbers(np.linalg.inv(inverse)[:2])} {options}", image)
        assert_same(
            result, model(image, inverse, name, border, fill), tolerance * (name != "nearest")
        )


@pytest.mark.parametrize("name", FILTERS)
def test_nine_numbers_multiply_row_vectors(name):
    matrix = np.array([[0.913, 0.117, 0.0041], [-0.211, 1.07, -0.0023], [3.31, -1.73, 1]])
    image = noise(40, 30, 3, np.float32)
    result = apply(f"affine --matrix {numbers(matrix)} --filter {name}", image)
    assert_same(result, model(image, np.linalg.inv(matrix.T), name, "constant", 0), 1e-5)


@pytest.mark.parametrize(
    ("options", "x", "y"),
    [
        ("--translate 2,-1", 8, 4),
        ("--rotate 90", 5, 4),
        ("--shear 0,2", 6, 7),
        ("--rotate 90 --shear 2,0", 3, 4),
        ("--shear 2,0 --rotate 90", 5, 4),
        ("--translate 1,0 --scale -1,1", 3, 5),
        ("--scale -1,1 --translate 1,0", 5, 5),
        ("--translate 1,0 --rotate 90 --translate 1,0", 6, 3),
        ("--rotate 45 --rotate 45", 5, 4),
        ("--matrix 0,1,1,1,0,2", 6, 8),
        ("--matrix 2,0,0,0,2,0,2,4,2", 7, 7),
    ],
)
def test_moves_compose_in_the_order_typed(options, x, y):
    """A dot just right of the centre, (5, 5), must land on (x, y)."""
    image, expected = np.zeros((2, 11, 11), np.uint8)
    image[5, 6] = expected[y, x] = 255
    assert_same(apply(f"affine {options}", image), expected)


@pytest.mark.parametrize(
    "options",
    [
        "--rotate 0",
        "--rotate 450",
        "--rotate 180",
        "--rotate -90",
        "--scale -1,1",
        "--scale 1,-1",
        "--rotate 90 --scale -1,1",
        "--rotate 90 --scale 1,-1",
    ],
)
def test_expanding_a_square_agrees_with_sampling_it(options):
    image = noise(18, 18, 4)
    assert_same(apply(f"affine {options} --expand", image), apply(f"affine {options}", image))


def test_expand_holds_the_whole_image():
    image = np.ones((20, 30), np.float32)
    result = apply("affine --rotate 30 --translate 500,0 --expand", image)
    assert result.shape == (33, 36)
    assert result.sum() == pytest.approx(image.sum(), rel=0.005)
    assert apply("affine --scale 1.1,3 --expand", image).shape == (60, 33)


def test_size_keeps_the_top_left_corner():
    image = noise(30, 20)
    assert_same(
        apply("affine --rotate 20 --size 12x9", image), apply("affine --rotate 20", image)[:9, :12]
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_transparent_corners_do_not_darken_the_edge(dtype):
    result = apply("affine --rotate 30 --expand", np.full((20, 30, 4), white(dtype), dtype))
    assert result[0, 0].tolist() == [0, 0, 0, 0]
    assert np.allclose(result[result[..., 3] > 0][:, :3], white(dtype))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    "move", ["--translate 1e18,0.5", "--scale 1e-9", "--matrix 1,0,0.125,0,1,0,0,0,1"]
)
def test_far_positions_are_defined(move, border):
    image = np.full((9, 40), 7, np.uint8)
    assert_same(apply(f"affine {move} --border {border} --fill 7", image), image)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", FILTERS)
def test_any_cutting_gives_the_same_pixels(border, name):
    rng = np.random.default_rng([BORDERS.index(border), FILTERS.index(name)])
    style = f"--filter {name} --border {border}"
    for dtype in [np.uint8, *DTYPES]:
        image = noise(rng.integers(1, 300), rng.integers(1, 60), rng.integers(1, 5), dtype)
        move = f"--rotate {rng.uniform(-180, 180)} --scale {rng.uniform(0.5, 4)}"
        assert_independent_of_cutting(f"affine {move} {style}", image)
    perspective = "--matrix 1,0,0.01,0.2,1,0,0,0,1 --expand"
    assert_independent_of_cutting(f"affine {perspective} {style}", noise(70, 40))


def test_a_size_alone_keeps_the_top_left_corner():
    image = noise(5, 4, 1)
    assert_same(apply("affine --size 7x3", image), np.pad(image[:3], [(0, 0), (0, 2)]))


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("", 2, "--rotate"),
        ("--rotate nan", 2, "--rotate"),
        ("--translate 3", 2, "--translate"),
        ("--scale 0", 2, "--scale"),
        ("--shear 2,0.5", 2, "--shear"),
        ("--matrix 0.1,0.2,0,0.3,0.6,0", 2, "--matrix is singular"),
        ("--matrix 1,2,3,4,5,6,7,8,9", 2, "--matrix is singular"),
        ("--matrix 1,0,0,0,1,0,0", 2, "6 or 9"),
        ("--matrix 1,0,0,0,1,0 --rotate 5", 2, "--matrix"),
        ("--rotate 5 --size 9 --expand", 2, "--expand"),
        ("--matrix 1,0,-0.5,0,1,0,0,0,1 --expand", 1, "infinity"),
        ("--scale 1e9 --expand", 1, "limit"),
    ],
)
def test_refusals(options, status, words):
    result = run("affine", *options.split(), stdin=npy_bytes(noise(4, 4)), status=status)
    assert words in result.stderr
