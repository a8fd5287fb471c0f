"""mean, median and gauss against plain NumPy models."""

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

STEPS = ["mean -k 5", "mean -k 21", "median -k 3", "median -k 11", "gauss -s 2"]


def mean_model(image, size):
    return windows(image, size, "reflect").mean(axis=(-2, -1))


def median_model(image, size):
    """Sorting puts NaN last."""
    values = windows(image, size, "edge").reshape(*image.shape, -1)
    return np.sort(values)[..., size * size // 2]


def gauss_model(image, size, sigma):
    weights = gauss_weights(size, sigma)
    return windows(image, size, "reflect") @ weights @ weights


def weighted(model, image, *args):
    """A model's unrounded result, with colour weighted by alpha."""
    values = image.astype(np.float64)
    has_alpha = image.ndim == 3 and image.shape[2] % 2 == 0
    if has_alpha:
        values[..., :-1] *= values[..., -1:]
    values = model(values, *args)
    if has_alpha:
        values[..., :-1] /= values[..., -1:]
    return values


def assert_rounds(actual, exact, dtype):
    """The nearest sample, give or take a few roundings in f32."""
    assert actual.dtype == dtype
    tolerance = 1e-6 * white(dtype) + (0 if dtype == np.float32 else 0.5)
    assert_same(actual.astype(np.float64), exact, tolerance)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_type_and_channel_count(dtype, channels):
    image = noise(71, 37, channels, dtype)
    for size in [3, 5, 7, 9, 13]:
        assert_rounds(apply(f"mean -k {size}", image), weighted(mean_model, image, size), dtype)
        assert_rounds(apply(f"median -k {size}", image), weighted(median_model, image, size), dtype)
    if dtype != np.uint8 or channels % 2 == 0:
        size = 13 if dtype == np.uint8 else 17
        assert_rounds(apply("gauss -s 2", image), weighted(gauss_model, image, size, 2), dtype)
        assert_rounds(apply("gauss -k 11", image), weighted(gauss_model, image, 11, 2), dtype)
        assert_rounds(apply("gauss -k 3 -s 5", image), weighted(gauss_model, image, 3, 5), dtype)


def test_gauss_8_bit_arithmetic():
    image = noise(90, 20)
    weights = np.array([1, 4, 6, 4, 1])
    sums = windows(image.astype(np.int64), 5, "reflect") @ weights @ weights
    assert_same(apply("gauss -k 5", image), ((sums + 128) // 256).astype(np.uint8))


def test_defaults():
    image = noise(20, 10)
    for bare, spelled in [("mean", "-k 3"), ("median", "-k 3"), ("gauss", "-s 1 -k 7")]:
        assert_same(apply(bare, image), apply(f"{bare} {spelled}", image))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width, height", [(1, 1), (1, 6), (7, 1), (2, 2), (5, 4)])
def test_window_larger_than_the_image(dtype, width, height):
    image = noise(width, height, 3, dtype)
    for size in [7, 31]:
        assert_rounds(apply(f"mean -k {size}", image), weighted(mean_model, image, size), dtype)
    for size in [3, 7, 255]:
        assert_same(apply(f"median -k {size}", image), median_model(image, size))
    if dtype != np.uint8:
        assert_rounds(apply("gauss -s 4", image), weighted(gauss_model, image, 33, 4), dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    "step", ["mean -k 9", "mean -k 255", "median -k 255", "gauss -s 0.3", "gauss -s 500"]
)
def test_white_stays_white(step, dtype):
    image = np.full((3, 70), white(dtype), dtype)
    assert_same(apply(step, image), image)


@pytest.mark.parametrize("step", ["mean -k 1", "median -k 1", "gauss -k 1", "gauss -s 1e-300 -k 5"])
def test_a_window_of_one_changes_nothing(step):
    for channels in [3, 4]:
        assert_same(apply(step, noise(9, 5, channels)), noise(9, 5, channels))


def test_median_across_tiles():
    ramp = (noise(1700, 5, 1) // 4 + np.arange(1700) // 9).astype(np.uint8)
    assert_same(apply("median -k 9", ramp), median_model(ramp, 9))


@pytest.mark.parametrize("step", STEPS)
def test_transparent_colour_does_not_bleed(step):
    image = np.zeros((9, 40, 4), np.uint8)
    image[:, :20] = 10, 200, 30, 90
    image[:, 20:] = 255, 0, 255, 0
    result = apply(step, image)
    visible = result[result[..., 3] > 0]
    assert len(visible) >= 9 * 20
    assert (visible[:, :3] == (10, 200, 30)).all()


@pytest.mark.parametrize("step, size", [("mean -k 5", 5), ("gauss -s 1", 9)])
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_a_wild_sample_stays_in_its_window(step, size, value):
    clean = noise(40, 30, 1, np.float32)
    image = clean.copy()
    image[11, 12] = value
    reached = windows(image != clean, size, "reflect").any(axis=(-2, -1))
    assert_same(apply(step, image) != apply(step, clean), reached)


@pytest.mark.parametrize("size", [3, 5, 7, 9])
def test_median_ranks_nan_highest(size):
    values = np.array([np.nan, -np.nan, np.nan, np.inf, -np.inf, -2, -1e-40, 3], np.float32)
    image = values[noise(50, 20, 1) % len(values)]
    assert_same(apply(f"median -k {size}", image), median_model(image, size))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("step", ["mean", "median", "gauss"])
def test_independent_of_cutting(step, seed):
    rng = np.random.default_rng([seed, len(step)])
    image = noise(rng.integers(1, 150), rng.integers(1, 70), 1 + seed % 4, DTYPES[seed % 3])
    for size in [rng.choice([3, 5, 7]), rng.choice([9, 11, 25])]:
        assert_independent_of_cutting(f"{step} -k {size}", image)


@pytest.mark.parametrize(
    "command, words",
    [
        ("mean -k 4", ["--kernel", "odd"]),
        ("median -k 2", ["--kernel", "odd"]),
        ("gauss -k 6", ["--kernel", "odd"]),
        ("mean -k 257", ["--kernel", "255"]),
        ("median -k 257", ["--kernel", "255"]),
        ("median -k -3", ["--kernel"]),
        ("gauss -k 4097", ["--kernel", "4095"]),
        ("gauss -s 0", ["--sigma"]),
        ("gauss -s nan", ["--sigma"]),
        ("gauss -s 501", ["--sigma", "500"]),
    ],
)
def test_bad_options(command, words):
    message = run(*command.split(), stdin=npy_bytes(noise(4, 4)), status=2).stderr
    assert all(word in message for word in words), message
