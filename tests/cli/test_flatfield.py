"""flatfield, against NumPy models."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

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
from tone_models import channels_of, gray, store, with_alpha_of


def save(tmp_path, **images):
    """The options that name these images."""
    options = []
    for role, image in images.items():
        np.save(tmp_path / f"{role}.npy", image)
        options += [f"--{role}", tmp_path / f"{role}.npy"]
    return options


def between(low, high, channels, dtype, seed):
    unit = noise(45, 11, channels, np.float32, seed)
    return store((low + (high - low) * unit) * white(dtype), dtype)


def fraction(image, colours):
    colour = channels_of(image)[0]
    return (gray(colour) if colours == 1 else colour).astype(np.float64) / white(image.dtype)


def assert_rounds_to(actual, image, exact):
    """`exact` is the colour, from 0 to 1. The step works in f32."""
    colour = channels_of(actual)[0]
    top = white(image.dtype)
    assert_same(actual, with_alpha_of(image, colour))
    if image.dtype == np.float32:
        np.testing.assert_allclose(colour, exact, rtol=0, atol=2e-6)
    else:
        np.testing.assert_allclose(colour, exact.clip(0, 1) * top, rtol=0, atol=0.5 + 1e-6 * top)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("file_dtype", DTYPES)
@pytest.mark.parametrize(("channels", "file_channels"), [(1, 1), (3, 3), (4, 1), (2, 3), (3, 4)])
def test_formula(tmp_path, dtype, file_dtype, channels, file_channels):
    image = noise(45, 11, channels, dtype)
    files = {
        "flat": between(0.5, 1, file_channels, file_dtype, 1),
        "dark": between(0, 0.1, file_channels, file_dtype, 2),
        "reference": between(0.3, 0.9, file_channels, file_dtype, 3),
    }
    colours = channels_of(image)[0].shape[2]
    flat, dark, reference = (fraction(file, colours) for file in files.values())
    exact = (fraction(image, colours) - dark) * reference / (flat - dark)
    assert_rounds_to(apply("flatfield", image, *save(tmp_path, **files)), image, exact)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("has_dark", [False, True])
def test_the_default_reference_is_each_channels_mean(tmp_path, dtype, has_dark):
    image = noise(45, 11, 3, dtype)
    files = {"flat": store(between(0.6, 1, 3, dtype, 1) * [1, 0.9, 0.7], dtype)}
    if has_dark:
        files["dark"] = between(0, 0.1, 1, dtype, 2)
    dark = fraction(files["dark"], 3) if has_dark else 0
    flat = fraction(files["flat"], 3)
    exact = (fraction(image, 3) - dark) * flat.mean((0, 1)) / (flat - dark)
    options = save(tmp_path, **files)
    assert_rounds_to(apply("flatfield", image, *options), image, exact)
    assert_independent_of_cutting(" ".join(map(str, ["flatfield", *options])), image)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_dead_pixel_gives_black(tmp_path, dtype):
    image, flat = between(0.3, 0.5, 1, dtype, 1), between(0.8, 1, 1, dtype, 2)
    dark = between(0.05, 0.1, 1, dtype, 3)
    flat[::2, ::3] = 0
    flat[1, 1] = dark[1, 1]
    result = apply("flatfield", image, *save(tmp_path, flat=flat, dark=dark))
    assert np.array_equal(result != 0, flat > dark)
    assert not apply("flatfield", image, *save(tmp_path, flat=0 * flat)).any()
    assert not apply("flatfield --auto 3", 0 * image).any()


def test_nan_in_a_flat_harms_only_its_own_pixel(tmp_path):
    flat = np.array([[0.5, np.nan, 1]], np.float32)
    result = apply("flatfield", np.full((1, 3), 0.5, np.float32), *save(tmp_path, flat=flat))
    assert result.tolist() == [[0.75, 0, 0.375]]


def test_a_vignette_is_undone_within_a_level(tmp_path):
    scene = noise(120, 80)
    y, x = np.mgrid[-1:1:80j, -1:1:120j]
    flat = store(255 * (1 - 0.249 * (x * x + y * y)), np.uint8)
    shaded = store(scene * (flat / 255)[..., None], np.uint8)
    options = save(tmp_path, flat=flat, reference=np.full_like(flat, 255))
    assert_same(apply("flatfield", shaded, *options), scene, 1)


def closing(colour, side):
    for extreme in [np.max, np.min]:
        for axis in [0, 1]:
            margins = [(side // 2,) * 2 if i == axis else (0, 0) for i in range(3)]
            windows = sliding_window_view(np.pad(colour, margins, "edge"), side, axis)
            colour = extreme(windows, -1)
    return colour


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("width", "height", "channels", "side"),
    [(70, 50, 1, 3), (70, 50, 3, 9), (50, 70, 4, 17), (9, 40, 2, 31), (1, 1, 1, 5), (40, 1, 3, 7)],
)
def test_auto_divides_by_the_closing(dtype, width, height, channels, side):
    # Bright samples are rare, so that neighbouring windows have different maxima.
    spots = noise(width, height, channels, np.float32) ** (side * side)
    image = store((0.05 + 0.9 * spots) * white(dtype), dtype)
    colour = channels_of(image)[0].astype(np.float64)
    actual = apply(f"flatfield --auto {side}", image)
    assert_rounds_to(actual, image, colour / closing(colour, side))


def test_an_unevenly_lit_page_comes_out_clean():
    y, x = np.mgrid[:120, :200]
    ink = (y % 20 > 13) & (x % 14 < 9)
    light = 60 + 0.9 * x + np.random.default_rng(0).normal(0, 2, x.shape)
    page = store(np.where(ink, 0.3, 1) * light, np.uint8)
    expected = apply("median", np.where(ink, 0, 255).astype(np.uint8))
    assert np.mean(apply("median + threshold", page) != expected) > 0.1
    assert_same(apply("median + flatfield --auto 31 + threshold -t 180", page), expected)


def test_sizes_must_agree(tmp_path):
    options = save(tmp_path, flat=noise(4, 3))
    result = run("flatfield", *options, stdin=npy_bytes(noise(5, 3)), status=1)
    assert f"the image is 5x3, but --flat {options[1]} is 4x3" in result.stderr

    result = run("flatfield", *options, *save(tmp_path, dark=noise(4, 4)), status=2)
    assert "dark.npy is 4x4, but --flat" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs --flat FILE or --auto N"),
        ("--auto 30", "odd"),
        ("--auto 1", "--auto"),
        ("--auto 5 --flat flat.png", "--auto"),
        ("--auto 5 --dark dark.png", "--dark needs --flat"),
        ("--reference chart.png", "--reference needs --flat"),
    ],
)
def test_bad_options(options, message):
    assert message in run("flatfield", *options.split(), status=2).stderr
