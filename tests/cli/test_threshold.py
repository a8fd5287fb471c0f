"""threshold against plain NumPy models."""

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
from window_models import gauss_weights, windows

METHODS = ["-t 0.5", "--otsu", "--triangle", "--adaptive mean", "--adaptive gauss", "--sauvola"]


def levels(is_high, dtype):
    return np.where(is_high, white(dtype), 0).astype(dtype)


def from_unit(values, dtype):
    scaled = np.clip(values.astype(np.float64), 0, 1) * white(dtype)
    return (scaled if dtype == np.float32 else np.rint(scaled)).astype(dtype)


def bins_of(image):
    if image.dtype == np.float32:
        return np.rint(image * np.float32(65535)).astype(np.int64)
    return image.astype(np.int64)


@pytest.mark.parametrize("dtype", DTYPES)
def test_value(dtype):
    image = noise(70, 9, 1, dtype)
    present = image[4, 4]
    assert_same(apply(f"threshold -t {present!s}", image), levels(image > present, dtype))
    for value in [-1e300, -0.5, 0, 0.25, 100.75, 255, 1e300]:
        expected = levels(image.astype(np.float64) > value, dtype)
        assert_same(apply(f"threshold -t {value}", image), expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("method", METHODS)
def test_high_low_and_invert(method, dtype):
    image = noise(70, 9, 1, dtype)
    image[0, :40] = 0
    is_high = apply(f"threshold {method}", image) > 0
    assert is_high.any() and not is_high.all()
    result = apply(f"threshold {method} --high 200 --low 7 --invert", image)
    assert_same(result, np.where(is_high, 7, 200).astype(dtype))


def test_levels_are_clamped():
    image = np.array([[0, 255]], np.uint8)
    assert_same(apply("threshold --high 300 --low -5", image), image)


@pytest.mark.parametrize("dtype", DTYPES)
def test_otsu_is_the_default(dtype):
    rng = np.random.default_rng(1)
    image = from_unit(rng.normal(rng.choice([0.3, 0.6], (20, 30)), 0.08), dtype)
    bins = bins_of(image)

    def spread_within(limit):
        return sum(part.var() * part.size for part in (bins[bins <= limit], bins[bins > limit]))

    best = min(np.unique(bins)[:-1], key=spread_within)
    assert_same(apply("threshold", image), levels(bins > best, dtype))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("tail", ["dark", "bright"])
def test_triangle(tail, dtype):
    """A flat tail that steps up to a plateau at 200: the cut falls just before the step."""
    values = np.concatenate([np.arange(50, 200), np.repeat(np.arange(200, 204), 100), [203]])
    top = 255 if dtype == np.uint8 else 65535
    bins, limit = (values, 198) if tail == "dark" else (top - values, top - 198)
    image = from_unit(bins[np.newaxis] / top, dtype)
    assert_same(apply("threshold --triangle", image), levels(bins[np.newaxis] > limit, dtype))


def assert_cuts_at(result, image, limits):
    """Samples that lie within f32's rounding of their limit may fall either way."""
    is_clear = np.abs(image - limits) > 1e-6 * white(image.dtype)
    assert is_clear.mean() > 0.99
    assert_same(result[is_clear], levels(image > limits, image.dtype)[is_clear])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width, height, block", [(70, 40, 11), (9, 1, 31), (6, 7, 301)])
def test_local_methods(width, height, block, dtype):
    image = noise(width, height, 1, dtype)
    values = image.astype(np.float64)
    # For integers, v > round(m) - C is v > m - C + 0.5.
    offset = 10 / 255 * white(dtype) - (0 if dtype == np.float32 else 0.5)
    kinds = {"mean": np.full(block, 1 / block), "gauss": gauss_weights(block, 0.15 * block + 0.35)}

    for name, weights in kinds.items():
        means = windows(values, block, "edge") @ weights @ weights
        result = apply(f"threshold --adaptive {name} --block {block}", image)
        assert_cuts_at(result, image, means - offset)

    blocks = windows(values, block, "reflect")
    deviations = blocks.std(axis=(-2, -1)) / (white(dtype) / 2)
    limits = blocks.mean(axis=(-2, -1)) * (1 + 0.3 * (deviations - 1))
    result = apply(f"threshold --sauvola --sensitivity 0.3 --block {block}", image)
    assert_cuts_at(result, image, limits)


@pytest.mark.parametrize("dtype", DTYPES)
def test_offset_beyond_the_range(dtype):
    image = from_unit(noise(40, 9, 1) > 250, dtype)
    assert (apply("threshold --adaptive mean --offset 1e20", image) == white(dtype)).all()
    assert not apply("threshold --adaptive mean --offset -1e20", image).any()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1, 1), (5, 40)])
def test_blank_paper_is_white(shape, dtype):
    image = from_unit(np.full(shape, 0.8), dtype)
    for method in ["--otsu", "--adaptive mean", "--adaptive gauss", "--sauvola"]:
        assert (apply(f"threshold {method}", image) == white(dtype)).all()


@pytest.mark.parametrize("method", METHODS)
def test_nan_is_low(method):
    is_bright = noise(100, 9, 1) > 160
    image = np.where(is_bright, 0.9, 0.1).astype(np.float32)
    image[4, 4:7] = np.nan, np.inf, -np.inf
    result = apply(f"threshold {method}", image)
    assert result[4, 4] == 0
    assert_same(result[:, 50:], levels(is_bright[:, 50:], np.float32))


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_makes_gray_first(channels):
    image = noise(30, 20, channels)
    assert_same(apply("threshold", image), apply("threshold", apply("convert --channels 1", image)))


def test_jpeg_warns_until_smoothed():
    image = npy_bytes(noise(30, 20, 1))
    for chain, warns in [("", True), ("+ median", True), ("+ mean", False), ("+ gauss", False)]:
        message = run("threshold", *chain.split(), "-f", "jpeg", stdin=image).stderr
        assert bool(message) == warns, chain


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", METHODS)
def test_independent_of_cutting(method, seed):
    rng = np.random.default_rng([seed, len(method)])
    image = noise(rng.integers(1, 150), rng.integers(1, 90), rng.integers(1, 5), DTYPES[seed])
    is_local = "adaptive" in method or "sauvola" in method
    block = f"--block {rng.choice([3, 11, 31])}" if is_local else ""
    assert_independent_of_cutting(f"threshold {method} {block}", image)


@pytest.mark.parametrize(
    "options, words",
    [
        ("--sauvola --block 30", ["--block", "odd"]),
        ("--sauvola --block 1", ["--block", "3"]),
        ("--sauvola --block 4097", ["--block", "4095"]),
        ("--block 31", ["--block needs --adaptive or --sauvola"]),
        ("--sauvola --offset 3", ["--offset needs --adaptive"]),
        ("--adaptive mean --sensitivity 0.1", ["--sensitivity needs --sauvola"]),
        ("--adaptive median", ["--adaptive", "gauss"]),
        ("--otsu -t 5", ["--otsu", "--value"]),
        ("-t nan", ["--value"]),
    ],
)
def test_bad_options(options, words):
    message = run("threshold", *options.split(), stdin=npy_bytes(noise(4, 4)), status=2).stderr
    assert all(word in message for word in words), message
