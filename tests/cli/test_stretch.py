"""stretch, the ranges of stats, and the no-data value that both leave out."""

import json

import numpy as np
import pytest

from image_files import need_format, opened
from scenes import NO_DATA, scene, through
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

DEPTHS = {np.uint8: "8", np.uint16: "16", np.float32: "f32"}


def dull(channels, dtype, seed=0, width=61, height=43):
    """Each channel has a narrow range of its own. Floats lie far outside 0..1, on both sides."""
    shares = np.atleast_3d(noise(width, height, channels, np.float32, seed))
    shares = 0.1 + shares**2 * 0.3 + np.linspace(0, 0.4, channels)
    return (shares * 9000 - 2000 if dtype == np.float32 else shares * white(dtype)).astype(dtype)


def stretched(pixels, low, high, dtype):
    shares = np.clip((np.float64(pixels) - low) / (np.float64(high) - low), 0, 1)
    return shares * white(dtype)


def assert_rounds(actual, exact, dtype):
    assert actual.dtype == dtype
    tolerance = 2e-6 if dtype == np.float32 else 0.5 + 2e-6 * white(dtype)
    np.testing.assert_allclose(actual.reshape(exact.shape), exact, rtol=0, atol=tolerance)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 3, 13])
@pytest.mark.parametrize("percentiles", [(0, 100), (2, 98), (0, 37.5)])
def test_against_numpy(percentiles, channels, dtype):
    pixels = dull(channels, dtype)
    for option, axis in [("", None), ("--per-channel", (0, 1))]:
        low, high = np.percentile(np.float64(pixels), percentiles, axis)
        result = apply("stretch --percentile {},{} {}".format(*percentiles, option), pixels)
        assert_rounds(result, stretched(pixels, low, high, dtype), dtype)
        assert (result.min(), result.max()) == (0, white(dtype))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("out", DTYPES)
def test_depth_and_alpha(dtype, out):
    pixels = dull(4, dtype)
    pixels[..., 3] = noise(61, 43, 1, dtype)
    colours = pixels[..., :3]
    for option, percentiles in [("", (0, 100)), ("--percentile 5,95", (5, 95))]:
        result = apply(f"stretch {option} --depth {DEPTHS[out]}", pixels)
        ends = np.percentile(np.float64(colours), percentiles)
        assert_rounds(result[..., :3], stretched(colours, *ends, out), out)
        assert_rounds(result[..., 3], stretched(pixels[..., 3], 0, white(dtype), out), out)


def test_a_typed_range():
    pixels = noise(40, 30, 3, np.uint16)
    for text, low, high in [
        ("1000,30000", 1000, 30000),
        ("20%,40%", 13107, 26214),
        ("-500,900,0,65535,7,8", np.array([-500, 0, 7]), np.array([900, 65535, 8])),
    ]:
        result = apply(f"stretch --range={text}", pixels)
        assert_rounds(result, stretched(pixels, low, high, np.uint16), np.uint16)


@pytest.mark.parametrize(
    "options, status",
    [
        ("--range 5,5", 2),
        ("--range 1,2,3", 2),
        ("--percentile 98,2", 2),
        ("--percentile 2,101", 2),
        ("--percentile 2,98 --range 0,9", 2),
        ("--range 0,9 --per-channel", 2),
        ("--range 0,9,0,9", 1),
    ],
)
def test_refusals(options, status):
    message = run("stretch", *options.split(), stdin=npy_bytes(noise(4, 4)), status=status).stderr
    assert options.split()[0] in message


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("option", ["", "--percentile 2,98", "--range 10%,60% --depth 8"])
def test_cutting(option, dtype):
    assert_independent_of_cutting(f"stretch {option}", dull(3, dtype, width=211))


def test_a_blank_page_stays_as_it_is():
    page = np.full((5, 40), 240, np.uint8)
    assert_same(apply("stretch", page), page)


@pytest.mark.parametrize("option", ["", "--percentile 0,99.999"])
def test_nan_and_infinity_do_not_count(option):
    row = np.tile(np.float32([[-10, 0, 30, np.nan, np.inf, -np.inf]]), 7)
    assert_same(
        apply(f"stretch {option}", row), np.tile(np.float32([[0, 0.25, 1, np.nan, 1, 0]]), 7)
    )
    assert_same(
        apply(f"stretch {option} --depth 8", row), np.tile(np.uint8([[0, 64, 255, 0, 255, 0]]), 7)
    )
    assert np.isnan(apply(f"stretch {option}", row * np.nan)).all()


def test_before_tile_all_share_a_scale_and_after_it_each_has_its_own(tmp_path):
    ramp = np.tile(np.arange(100, 132, dtype=np.uint8), (16, 1))
    for chain, second in [("stretch + tile --size 16", 132), ("tile --size 16 + stretch", 0)]:
        words = f"{chain} + tensorize --channels 1 --dtype u8".split()
        run(*words, "-o", tmp_path / "x.npy", stdin=npy_bytes(ramp))
        assert np.load(tmp_path / "x.npy")[:, 0, 0, 0].tolist() == [0, second]


def test_the_warning_of_clamped_floats_names_stretch():
    data = npy_bytes(dull(1, np.float32))
    assert "stretch" in run("convert", "--depth", 8, "-f", "png", stdin=data).stderr
    assert run("stretch", "--depth", 8, "-f", "png", stdin=data).stderr == ""


def stats_of(*arguments, **options):
    result = run("stats", "--json", *arguments, **options)
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("dtype", [*DTYPES, np.int16])
@pytest.mark.parametrize("channels", [1, 3, 13])
def test_stats_gives_the_range_and_percentiles(channels, dtype, tmp_path):
    made = np.float32 if dtype == np.int16 else dtype
    images = [dull(channels, made, seed, 30 + seed).astype(dtype) for seed in range(3)]
    for index, pixels in enumerate(images):
        np.save(tmp_path / f"{index}.npy", pixels)
    paths = sorted(tmp_path.iterdir())
    pooled = np.float64(np.concatenate([image.reshape(-1, channels) for image in images]))
    stats, _ = stats_of("--percentile", "0,2,37.5,100", *paths, "-j", 1)
    assert stats == stats_of("--percentile", "0,2,37.5,100", *paths, "-j", 3)[0]

    assert stats["white"] == white(made)
    pooled /= white(made)
    np.testing.assert_allclose([stats["min"], stats["max"]], [pooled.min(0), pooled.max(0)], 1e-12)
    assert [*stats["percentiles"]] == ["0", "2", "37.5", "100"]
    for percent, found in stats["percentiles"].items():
        expected = np.percentile(pooled, float(percent), axis=0)
        np.testing.assert_allclose(found, expected, 1 / 8000 if dtype == np.float32 else 1e-12)


def test_stats_prints_a_range_for_stretch():
    pixels = dull(5, np.uint16)
    lines = (
        run("stats", "--percentile", "2,98", stdin=npy_bytes(pixels)).stdout.decode().splitlines()
    )
    own = apply("stretch --percentile 2,98 --per-channel", pixels)
    assert_same(apply(f"stretch {lines[-2]}", pixels), own, 1)


MISSING = [(np.uint8, 255), (np.uint16, 0), (np.int16, -9999), (np.float32, -3.4028235e38)]


def with_holes(dtype, no_data):
    need_format("tiff")
    pixels = dull(5, np.float32 if dtype == np.int16 else dtype).astype(dtype)
    is_missing = noise(61, 43, 5) < 40
    pixels[is_missing] = no_data
    return scene(pixels, no_data), np.where(is_missing, np.nan, np.float64(pixels))


@pytest.mark.parametrize("dtype, no_data", [*MISSING, (np.float32, np.nan)])
def test_stats_leaves_no_data_out(dtype, no_data):
    data, values = with_holes(dtype, no_data)
    stats, said = stats_of(stdin=data)
    assert "no-data value are left out" in said
    assert stats["missing"] == np.isnan(values).sum((0, 1)).tolist()
    for key, function in [("mean", np.nanmean), ("std", np.nanstd), ("min", np.nanmin)]:
        np.testing.assert_allclose(stats[key], function(values, (0, 1)) / stats["white"], 1e-11)
    median = np.nanmedian(values, (0, 1)) / stats["white"]
    np.testing.assert_allclose(stats["percentiles"]["50"], median, 1 / 8000)


@pytest.mark.parametrize("dtype, no_data", [*MISSING, (np.float32, np.nan)])
@pytest.mark.parametrize("percentiles", [(0, 100), (2, 98)])
def test_stretch_leaves_no_data_out(percentiles, dtype, no_data):
    data, values = with_holes(dtype, no_data)
    result, said = through("stretch --percentile {},{} --depth 8".format(*percentiles), data)
    assert "no-data value are left out" in said
    exact = stretched(values, *np.nanpercentile(values, percentiles), np.uint8)
    assert_rounds(result, np.nan_to_num(np.maximum(exact, 1)), np.uint8)
    stats, _ = stats_of(stdin=run("stretch", "-f", "tiff", stdin=data).stdout)
    assert stats["missing"] == np.isnan(values).sum((0, 1)).tolist()


def test_an_image_with_nothing_but_no_data():
    need_format("tiff")
    data = scene(np.zeros((4, 4), np.uint16), 0)
    stats, _ = stats_of(stdin=data)
    assert [stats[key] for key in ("mean", "std", "min", "missing")] == [[None]] * 3 + [[16]]
    assert run("stats", stdin=data).stdout.endswith(b"--mean 0 --std 1\n")
    assert not through("stretch --percentile 2,98", data)[0].any()


@pytest.mark.parametrize(
    "chain", ["resize --size 29x17", "gauss", "mean", "resize-bicubic --scale 2"]
)
def test_floats_that_are_made_from_a_missing_one_are_missing(chain):
    need_format("tiff")
    heights = np.full((40, 40), 100, np.float32)
    heights[:, :15] = -9999
    result, said = through(chain, scene(heights, -9999))
    assert set(np.rint(result).flat) == {-9999, 100} and (result[:, 0] == -9999).all()
    assert said == ""
    assert "mixed" in through(chain, scene(np.uint16(heights > 0), 0))[1]


@pytest.mark.parametrize(
    "chain", ["affine --rotate 20", "affine --rotate 20 --filter bicubic", "pad --size 50"]
)
def test_a_fill_of_the_no_data_value_is_missing_and_the_default_draws_a_warning(chain):
    need_format("tiff")
    data = scene(np.full((40, 40), 100, np.float32), -9999)
    result, said = through(chain, data, "--fill", "-9999")
    assert set(np.rint(result).flat) == {-9999, 100} and said == ""
    assert "counts as data" in through(chain, data)[1]
    assert "counts as data" not in through(chain, scene(np.ones((40, 40), np.float32), 0))[1]


def test_the_no_data_value_follows_or_is_dropped_with_a_warning():
    need_format("tiff")
    data = scene(noise(8, 8, 1), 255)
    for chain, tag in [
        ("crop --center 4", "255"),
        ("resize --size 4 --filter nearest", "255"),
        ("convert --depth 16", "65535"),
        ("convert --depth f32", "1"),
        ("lut --invert", None),
        ("convert --depth 16 + convert --depth 8", None),
    ]:
        result = run(*chain.split(), "-f", "tiff", stdin=data)
        assert opened(result.stdout).tag_v2.get(NO_DATA) == tag
        assert ("no-data" in result.stderr) == (tag is None)
