"""lut, against NumPy models."""

import numpy as np
import pytest

from support import DTYPES, apply, assert_same, noise, npy_bytes, run, white
from tone_models import assert_near, channels_of, gray, store, with_alpha_of

# The larger has enough pixels for u16 to go through a table.
SMALL, LARGE = (23, 5), (300, 220)


def write_table(tmp_path, rows):
    path = tmp_path / "table.csv"
    np.savetxt(path, rows, delimiter=",", fmt="%.17g")
    return path


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("size", "channels"), [(SMALL, 1), (LARGE, 2), (LARGE, 3), (SMALL, 4)])
@pytest.mark.parametrize(
    ("option", "curve"),
    [
        ("--gamma 2.2", lambda v: v**2.2),
        ("--log", lambda v: np.log2(1 + 255 * v) / 8),
        ("--invert", lambda v: 1 - v),
    ],
)
def test_formulas(dtype, size, channels, option, curve):
    image = noise(*size, channels, dtype)
    top = white(dtype)
    expected = store(top * curve(channels_of(image)[0].astype(np.float64) / top), dtype)
    assert_near(apply(f"lut {option}", image), with_alpha_of(image, expected))


def test_a_cut_belongs_to_the_band_below():
    image = np.array([[0, 64, 65, 128, 129, 255]], np.uint8)
    assert apply("lut --cuts 64,128 --levels 9,100,3", image).tolist() == [[9, 9, 100, 100, 3, 3]]
    assert apply("lut --cuts 64,128", image).tolist() == [[0, 0, 128, 128, 255, 255]]
    floats = np.array([[0.25, 0.3, np.nan, 7]], np.float32)
    assert apply("lut --cuts 0.25", floats).tolist() == [[0, 1, 0, 1]]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [SMALL, LARGE])
@pytest.mark.parametrize(("columns", "channels"), [(1, 1), (1, 4), (3, 1), (3, 2), (3, 3), (3, 4)])
def test_entries_are_spread_evenly(tmp_path, dtype, size, columns, channels):
    entries = np.random.default_rng(1).random((7, columns)) * white(dtype)
    image = noise(*size, channels, dtype)
    colour = channels_of(image)[0]
    places = np.linspace(0, white(dtype), 7)
    expected = [
        np.interp(colour[..., c % colour.shape[2]], places, entries[:, c % columns])
        for c in range(max(columns, colour.shape[2]))
    ]
    actual = apply("lut --table", image, write_table(tmp_path, entries))
    assert_near(actual, with_alpha_of(image, store(np.dstack(expected), dtype)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_points_are_joined_and_flat_beyond(tmp_path, dtype):
    points = np.array([[0.113, 0.207], [0.4, 0.913], [0.877, 0.051]]) * white(dtype)
    image = noise(60, 20, 3, dtype)
    expected = store(np.interp(image, *points.T), dtype)
    assert_near(apply("lut --table", image, write_table(tmp_path, points)), expected)


def test_neighbouring_tables_equal_separate_runs(tmp_path):
    image = noise(50, 9, 4)
    steps = ["lut --gamma 0.4", f"lut --table {write_table(tmp_path, noise(3, 5, 1))}", "lut --log"]
    expected = image
    for step in steps:
        expected = apply(step, expected)
    assert_same(apply(" + ".join(steps), image), expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("file_white", [1, 255, 65535])
def test_a_colormap_file_suits_any_depth(tmp_path, dtype, file_white):
    path = write_table(tmp_path, np.array([[0, 0, 1], [1, 0, 0]]) * file_white)
    image = noise(33, 4, 4, dtype)
    level = gray(channels_of(image)[0]).astype(np.float64)
    expected = store(np.dstack([level, 0 * level, white(dtype) - level]), dtype)
    assert_near(apply("lut --colormap", image, path), with_alpha_of(image, expected))


def test_a_colormap_is_the_same_at_16_bits():
    ramp = np.arange(256, dtype=np.uint8)[None]
    expected = apply("lut --colormap viridis", ramp) * np.uint16(257)
    assert_same(apply("lut --colormap viridis", ramp * np.uint16(257)), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs one of --table"),
        ("--gamma 0", "--gamma"),
        ("--gamma nan", "--gamma"),
        ("--gamma 2 --invert", "--invert"),
        ("--cuts 9,9", "--cuts must rise, but 9 follows 9"),
        ("--cuts 1,2 --levels 1,2", "--levels needs 3 values, one more than --cuts, not 2"),
        ("--levels 1,2", "--levels needs --cuts"),
        ("--colormap virdis", "did you mean 'viridis'"),
        ("--colormap magma", "viridis, turbo, jet, hot or a file: magma"),
    ],
)
def test_bad_options(options, message):
    assert message in run("lut", *options.split(), status=2).stderr


@pytest.mark.parametrize(
    ("option", "text", "status", "message"),
    [
        ("--table", "0\n12\nwhite\n", 2, "line 3"),
        ("--table", "0,0\n\n9,1\n5,2\n", 2, "line 4: inputs must rise, but 5 follows 9"),
        ("--table", "1,2,3,4\n1,2,3,4\n", 2, "line 1: has 4 columns"),
        ("--table", "7\n", 2, "has one row"),
        ("--table", "0\n300\n255\n", 1, "line 2: 300 is outside 0..255, the range of u8 samples"),
        ("--table", "0,0\n255,-1\n", 1, "line 2: -1 is outside 0..255"),
        ("--colormap", "0\n255\n", 2, "line 1: a colour map needs 3 columns"),
        ("--colormap", "0,0,0\n1,1,70000\n", 2, "line 2: 70000 is outside 0..65535"),
    ],
)
def test_a_bad_table_is_named_with_its_line(tmp_path, option, text, status, message):
    path = tmp_path / "bad.csv"
    path.write_text(text)
    result = run("lut", option, path, stdin=npy_bytes(noise(2, 2)), status=status)
    assert f"bad.csv: {message}" in result.stderr


def test_levels_must_fit_the_image():
    result = run("lut", "--cuts", 9, "--levels", "0,256", stdin=npy_bytes(noise(2, 2)), status=1)
    assert "--levels: 256 is outside 0..255" in result.stderr
