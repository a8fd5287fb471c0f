"""equalize, against NumPy models."""

import numpy as np
import pytest

from support import DTYPES, apply, assert_same, noise, run, white
from tone_models import channels_of, gray, store, with_alpha_of


def equalize_model(plane):
    counts = np.bincount(plane.ravel())
    darkest = counts[plane.min()]
    return (np.cumsum(counts)[plane] - darkest) * white(plane.dtype) / (plane.size - darkest)


def tile_table(tile, clip):
    bins = white(tile.dtype) + 1
    counts = np.bincount(tile.ravel(), minlength=bins)
    clipped = np.minimum(counts, max(1, int(clip * tile.size / bins))) if clip else counts
    share, remainder = divmod(tile.size - clipped.sum(), bins)
    if remainder:
        clipped[:: bins // remainder][:remainder] += 1
    return np.rint(np.cumsum(clipped + share) * (bins - 1) / tile.size)


def clahe_model(plane, across, down, clip):
    height, width = plane.shape
    padded = plane
    if width % across or height % down:
        padded = np.pad(plane, [(0, down - height % down), (0, across - width % across)], "reflect")
    tables = np.array(
        [
            [tile_table(tile, clip) for tile in np.hsplit(row, across)]
            for row in np.vsplit(padded, down)
        ]
    )
    y, x = np.indices(plane.shape) * np.divide([down, across], padded.shape)[:, None, None] - 0.5
    result = 0
    for row in [np.floor(y), np.floor(y) + 1]:
        for column in [np.floor(x), np.floor(x) + 1]:
            tile = row.clip(0, down - 1).astype(int), column.clip(0, across - 1).astype(int)
            result += tables[(*tile, plane)] * (1 - abs(y - row)) * (1 - abs(x - column))
    return result


def through_planes(image, model, per_channel):
    """Applies a model of integer planes to any image."""
    colour = channels_of(image)[0]
    planes = colour if per_channel else gray(colour)
    unit = 1
    if image.dtype == np.float32:
        planes, unit = store(planes * np.float32(65535), np.uint16), 1 / 65535
    after = np.dstack([np.rint(model(plane)) for plane in np.moveaxis(planes, 2, 0)])
    result = np.clip(colour + (after - planes) * unit, 0, white(image.dtype))
    return with_alpha_of(image, store(result, image.dtype))


def dull(channels, dtype, width=61, height=43):
    return store(noise(width, height, channels, dtype) * 0.4 + 0.2 * white(dtype), dtype)


def assert_within_a_level(actual, expected):
    """The models work in double, so a tie may fall the other way; most samples are no tie."""
    level = 1 / 65535 if expected.dtype == np.float32 else 1
    error = np.abs(actual.astype(np.float64) - expected) / level
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert error.max() <= 1.51
    assert np.mean(error > 0.51) < 0.03


LAYOUTS = [(1, False), (2, False), (3, False), (4, False), (3, True), (4, True)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("channels", "per_channel"), LAYOUTS)
def test_global(dtype, channels, per_channel):
    image = dull(channels, dtype)
    actual = apply("equalize" + " --per-channel" * per_channel, image)
    assert_within_a_level(actual, through_planes(image, equalize_model, per_channel))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("channels", "per_channel"), LAYOUTS)
def test_clahe(dtype, channels, per_channel):
    image = dull(channels, dtype)
    actual = apply(
        "equalize --clahe --tiles 3x2 --clip 1.5" + " --per-channel" * per_channel, image
    )
    expected = through_planes(image, lambda plane: clahe_model(plane, 3, 2, 1.5), per_channel)
    assert_within_a_level(actual, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    ("width", "height", "across", "down", "clip"),
    [(63, 45, 3, 5, 0), (2107, 9, 5, 1, 3), (5, 3, 8, 8, 2), (47, 47, 1, 1, 40)],
)
def test_clahe_grids(dtype, width, height, across, down, clip):
    image = dull(1, dtype, width, height)
    actual = apply(f"equalize --clahe --tiles {across}x{down} --clip {clip}", image)
    assert_same(actual, store(clahe_model(image, across, down, clip), dtype), 1)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1, 1), (9, 7), (9, 7, 3)])
def test_a_constant_image_stays(dtype, shape):
    image = store(np.full(shape, 0.3 * white(dtype)), dtype)
    assert_same(apply("equalize", image), image)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_threads_count_the_same_histogram(dtype):
    image = dull(1, dtype, 2048, 1100)
    assert np.array_equal(apply("equalize -j 4", image), apply("equalize -j 1", image))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--clip 3", "--clip needs --clahe"),
        ("--tiles 4", "--tiles needs --clahe"),
        ("--clahe --tiles 0x4", "--tiles"),
        ("--clahe --tiles 4x257", "256"),
        ("--clahe --clip -1", "--clip"),
    ],
)
def test_bad_options(options, message):
    assert message in run("equalize", *options.split(), status=2).stderr
