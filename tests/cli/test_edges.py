"""sobel, prewitt, roberts, canny and marr-hildreth, against plain NumPy models."""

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
    white,
)

SOBEL = np.outer([1, 2, 1], [-1, 0, 1])
PREWITT = np.outer([1, 1, 1], [-1, 0, 1])
MASKS = {
    "sobel": (SOBEL, SOBEL.T),
    "prewitt": (PREWITT, PREWITT.T),
    "roberts": (np.diag([-1, 1, 0]), np.array([[0, -1, 0], [1, 0, 0], [0, 0, 0]])),
}
MEASURES = {
    "": np.hypot,
    "--norm l1": lambda dx, dy: abs(dx) + abs(dy),
    "--axis x": lambda dx, dy: abs(dx),
    "--axis y": lambda dx, dy: abs(dy),
}
STEPS = [*MASKS, "canny", "marr-hildreth"]
VARIANTS = [
    "prewitt --norm l1",
    "roberts --axis y --signed",
    "canny --norm l2",
    "marr-hildreth -s 1 --min-slope 0",
]


def shifted(image, dx, dy, mode="constant"):
    """The pixel at (x + dx, y + dy)."""
    reach = max(abs(dx), abs(dy))
    height, width = image.shape
    return np.pad(image, reach, mode)[reach + dy :, reach + dx :][:height, :width]


def correlate(image, mask, mode="reflect"):
    rows, columns = mask.shape
    return sum(
        weight * shifted(image.astype(np.float64), x - columns // 2, y - rows // 2, mode)
        for (y, x), weight in np.ndenumerate(mask)
    )


def as_image(edges, dtype):
    return (edges * white(dtype)).astype(dtype)


def blobs(width, height, dtype):
    """Smooth shapes, in levels that every type can add and square exactly."""
    smooth = correlate(noise(width, height, 1), np.ones((3, 3)) / 9).round()
    scale = {np.uint8: 1, np.uint16: 256, np.float32: 1 / 256}[dtype]
    return (smooth * scale).astype(dtype)


def canny_model(image, low, high, norm="l1"):
    dx, dy = (correlate(image, mask, "edge") for mask in MASKS["sobel"])
    strength = abs(dx) + abs(dy) if norm == "l1" else np.sqrt(dx * dx + dy * dy)
    is_across = abs(dy) * 32768 < abs(dx) * 13573
    is_down = abs(dy) * 32768 > abs(dx) * 79109

    def peaks(x, y, beats):
        return (strength > shifted(strength, -x, -y)) & beats(strength, shifted(strength, x, y))

    ridges = np.select(
        [is_across, is_down, dx * dy > 0],
        [peaks(1, 0, np.greater_equal), peaks(0, 1, np.greater_equal), peaks(1, 1, np.greater)],
        peaks(-1, 1, np.greater),
    )
    weak = ridges & (strength > low)
    edges = np.zeros(image.shape, bool)
    pending = list(np.argwhere(ridges & (strength > high)))
    while pending:
        y, x = pending.pop()
        if 0 <= y < image.shape[0] and 0 <= x < image.shape[1] and weak[y, x] and not edges[y, x]:
            edges[y, x] = True
            pending += [(y + j, x + i) for j in (-1, 0, 1) for i in (-1, 0, 1)]
    return as_image(edges, image.dtype)


def marr_hildreth_model(image, sigma, min_slope=None):
    radius = round(4 * sigma)
    bell = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))[None]
    blurred = correlate(correlate(image, bell / bell.sum()), bell.T / bell.sum())
    response = correlate(blurred, np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]))
    if min_slope is None:
        min_slope = 0.04 * abs(response).max()
    edges = np.zeros(image.shape, bool)
    for step in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        other = shifted(response, *step, "edge")
        crosses = (response * other < 0) & (abs(response - other) > min_slope)
        edges |= crosses & (abs(response) < abs(other))
    return as_image(edges, image.dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("step", MASKS)
def test_gradients(step, dtype):
    for image in [blobs(45, 9, dtype), noise(1, 5, 1, dtype), noise(34, 1, 1, dtype)]:
        dx, dy = (correlate(image, mask) for mask in MASKS[step])
        for options, measure in MEASURES.items():
            expected = measure(dx, dy)
            if dtype != np.float32:
                expected = expected.round().clip(0, white(dtype))
            # The root of a large u16 sum is taken in float, and may round the other way.
            tolerance = {np.uint8: 0, np.uint16: 0 if options else 1, np.float32: 1e-6}[dtype]
            assert_same(apply(f"{step} {options}", image), expected.astype(dtype), tolerance)
        for axis, expected in [("x", dx), ("y", dy)]:
            actual = apply(f"{step} --axis {axis} --signed", image)
            assert_same(actual, expected.astype(np.float32), 1e-6)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_canny(norm, dtype):
    image = blobs(150, 40, dtype)
    level = white(dtype) / 255
    expected = canny_model(image, 100 * level, 200 * level, norm)
    assert 0.02 < np.mean(expected > 0) < 0.5
    assert_same(apply(f"canny --norm {norm}", image), expected)

    low, high = 40.5 * level, 260.5 * level
    expected = canny_model(image, low, high, norm)
    assert_same(apply(f"canny --norm {norm} --low {low} --high {high}", image), expected)
    assert_same(apply(f"canny --norm {norm} --low {high} --high {low}", image), expected)


@pytest.mark.parametrize("turns", range(4))
def test_canny_follows_a_faint_edge_however_it_winds(turns):
    y, x = np.mgrid[:70, :140]
    is_inside = abs(y - 35 - 25 * np.sin(x / 9)) < 7
    image = np.rot90(np.uint8(30 * is_inside), turns).copy()
    assert not apply("canny", image).any()
    image = np.rot90(np.uint8(is_inside * np.maximum(30, 70 - 2 * x)), turns).copy()
    edges = apply("canny", image)
    assert np.rot90(edges, -turns)[:, -1].any()
    assert_same(edges, canny_model(image, 100, 200))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("sigma", "size"), [(0.7, (70, 20)), (2, (90, 50)), (3, (7, 9))])
def test_marr_hildreth(sigma, size, dtype):
    image = noise(*size, 1, dtype)
    expected = marr_hildreth_model(image, sigma)
    assert expected.any()
    assert_same(apply(f"marr-hildreth -s {sigma}", image), expected)
    for slope in [0, 0.005 * white(dtype)]:
        actual = apply(f"marr-hildreth -s {sigma} --min-slope {slope}", image)
        assert_same(actual, marr_hildreth_model(image, sigma, slope))


@pytest.mark.parametrize("middle", [100, 200])
def test_marr_hildreth_draws_a_step_one_pixel_wide(middle):
    image = np.zeros((8, 70), np.uint8)
    image[:, 30] = middle
    image[:, 31:] = 200
    expected = np.zeros_like(image)
    expected[:, 30] = 255
    assert_same(apply("marr-hildreth --min-slope 0", image), expected)


def test_marr_hildreth_finds_nothing_on_an_even_slope():
    y, x = np.mgrid[:60, :80]
    edges = apply("marr-hildreth --min-slope 0", (x + 2 * y).astype(np.uint8))
    assert not edges[10:-10, 10:-10].any()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("step", [*MASKS, "canny --low 0 --high 0", "marr-hildreth"])
def test_flat_images_have_no_edges(step, dtype):
    for shape in [(1, 1), (20, 70)]:
        image = np.full((*shape, 3), 0.7 * white(dtype)).astype(dtype)
        assert_same(apply(step, image), np.zeros(shape, dtype))


@pytest.mark.parametrize("step", STEPS)
def test_colour_and_alpha_become_gray_first(step):
    image = noise(40, 20, 4)
    assert_same(apply(step, image), apply(step, apply("convert --channels 1", image)))


@pytest.mark.parametrize("step", [*MASKS, "canny --low 0.5 --high 0.5", "marr-hildreth"])
def test_samples_that_are_not_finite_do_harm_only_nearby(step):
    image = blobs(90, 30, np.float32)
    image[15, 60] = 3
    spoiled = image.copy()
    spoiled[[3, 12, 25], [2, 5, 3]] = [np.nan, np.inf, -np.inf]
    assert_same(apply(step, spoiled)[:, 20:], apply(step, image)[:, 20:])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("chain", ["sobel", "canny", "marr-hildreth", *VARIANTS])
def test_independent_of_cutting(chain, dtype):
    rng = np.random.default_rng([np.dtype(dtype).itemsize, *chain.encode()])
    for largest in [(4, 4, 4), (250, 50, 4)]:
        width, height, channels = rng.integers(1, largest, endpoint=True)
        assert_independent_of_cutting(chain, noise(width, height, channels, dtype))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("sobel --signed", "--signed needs --axis"),
        ("prewitt --axis x --norm l1", "--norm"),
        ("roberts --axis z", "--axis"),
        ("canny --low -1", "--low"),
        ("canny --high nan", "--high"),
        ("marr-hildreth -s 0", "--sigma"),
        ("marr-hildreth -s 101", "--sigma"),
        ("marr-hildreth --min-slope -1", "--min-slope"),
    ],
)
def test_bad_options(command, words):
    assert words in run(*command.split(), status=2).stderr


def test_a_signed_result_is_refused_by_an_integer_format():
    image = npy_bytes(noise(8, 8))
    result = run("sobel", "--axis", "x", "--signed", "-f", "png", stdin=image, status=2)
    assert "signed" in result.stderr


@pytest.mark.parametrize("step", ["canny", "marr-hildreth"])
def test_jpeg_output_warns_of_smearing(step):
    assert "smears" in run(step, "-f", "jpg", stdin=npy_bytes(noise(8, 8))).stderr
