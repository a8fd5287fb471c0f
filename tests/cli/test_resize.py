"""resize: its sizes, and its pixels against a plain NumPy model."""

import io

import numpy as np
import pytest
from PIL import Image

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

FILTERS = ["nearest", "box", "bilinear", "bicubic", "lanczos"]
PEERS = ["pillow", "opencv"]


def kernel(name, like, x):
    if name == "box":
        return (x > -0.5) & (x <= 0.5)
    if name == "bilinear":
        return np.maximum(1 - abs(x), 0)
    if name == "bicubic":
        return cubic(x, -0.5 if like == "pillow" else -0.75)
    lobes = 3 if like == "pillow" else 4
    return np.where(abs(x) < lobes, np.sinc(x) * np.sinc(x / lobes), 0)


def axis_weights(name, like, inputs, outputs, grows):
    """A matrix with a row for each output."""
    step = inputs / outputs
    i, j = np.arange(outputs)[:, None], np.arange(inputs)
    if like == "pillow":
        weights = kernel(name, like, (j + 0.5 - (i + 0.5) * step) / max(step, 1))
    elif name == "box" and grows:
        first = i * inputs // outputs
        fraction = np.maximum(i + 1 - (first + 1) / step, 0) % 1
        weights = (j == first) * (1 - fraction) + (
            j == np.minimum(first + 1, inputs - 1)
        ) * fraction
    elif name == "box":
        weights = np.maximum(np.minimum(j + 1, (i + 1) * step) - np.maximum(j, i * step), 0)
    else:
        taps = np.arange(-5, inputs + 5)
        edges = np.eye(inputs)[np.clip(taps, 0, inputs - 1)]
        weights = kernel(name, like, taps + 0.5 - (i + 0.5) * step) @ edges
    return weights / weights.sum(axis=1, keepdims=True)


def model(image, name, like, width, height):
    pixels = np.atleast_3d(image).astype(np.float64)
    weighted = like == "pillow" and pixels.shape[2] % 2 == 0
    if weighted:
        pixels[..., :-1] *= pixels[..., -1:]
    grows = height > image.shape[0] or width > image.shape[1]
    down = axis_weights(name, like, image.shape[0], height, grows)
    across = axis_weights(name, like, image.shape[1], width, grows)
    pixels = np.einsum("xj,yjc->yxc", across, np.einsum("yi,ijc->yjc", down, pixels))
    if weighted:
        pixels[..., :-1] /= pixels[..., -1:]
    if image.dtype != np.float32:
        pixels = np.clip(np.rint(pixels), 0, white(image.dtype))
    return pixels.astype(image.dtype).reshape(height, width, *image.shape[2:])


@pytest.mark.parametrize(
    ("options", "size", "expected"),
    [
        ("--size 7x3", (50, 37), (7, 3)),
        ("--size 9", (50, 37), (9, 9)),
        ("--short 20", (51, 37), (27, 20)),
        ("--short 20", (37, 51), (20, 27)),
        ("--long 10", (20, 5), (10, 2)),
        ("--long 10", (7, 20), (4, 10)),
        ("--long 10", (300, 1), (10, 1)),
        ("--fit 30x10", (50, 37), (14, 10)),
        ("--fit 10x30", (50, 37), (10, 7)),
        ("--fit 100", (50, 37), (100, 74)),
        ("--scale 0.5", (5, 7), (2, 4)),
        ("--scale 0.001", (5, 7), (1, 1)),
        ("--long 100 --no-upscale", (50, 37), (50, 37)),
        ("--long 25 --no-upscale", (50, 36), (25, 18)),
        ("--size 40x40 --no-upscale", (50, 37), (40, 37)),
    ],
)
def test_sizes(options, size, expected):
    assert apply(f"resize {options}", noise(*size, 1)).shape[::-1] == expected


@pytest.mark.parametrize("like", PEERS)
@pytest.mark.parametrize("name", FILTERS[1:])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint16, 1), (np.float32, 1e-5)])
def test_deep_samples_follow_the_model(like, name, dtype, tolerance):
    for channels, size, (width, height) in [
        (1, (23, 17), (9, 7)),
        (2, (5, 3), (12, 8)),
        (3, (23, 9), (7, 14)),
        (4, (19, 14), (1, 2)),
        (3, (1, 1), (3, 2)),
    ]:
        image = solid_noise(*size, channels, dtype)
        result = apply(f"resize --size {width}x{height} --filter {name} --like {like}", image)
        assert_same(result, model(image, name, like, width, height), tolerance)


@pytest.mark.parametrize("like", PEERS)
@pytest.mark.parametrize("name", FILTERS[1:])
def test_bytes_follow_the_model(like, name):
    # Mid tones, so that no overshoot is clipped between Pillow's passes.
    image = noise(47, 31) // 2 + 64
    for width, height in [(21, 13), (61, 51)]:
        result = apply(f"resize --size {width}x{height} --filter {name} --like {like}", image)
        assert_same(result, model(image, name, like, width, height), 1)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("like", "first"), [("pillow", 1), ("opencv", 0)])
def test_nearest_copies_pixels(dtype, like, first):
    for channels in (1, 2, 3, 4):
        image = noise(60, 9, channels, dtype)
        result = apply(f"resize --size 20x18 --filter nearest --like {like}", image)
        assert_same(result, image[:, first::3].repeat(2, axis=0))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_hidden_colour_does_not_bleed(dtype):
    image = np.zeros((4, 4, 4), dtype)
    image[:, :2] = white(dtype) * np.array([1, 0, 0, 1])
    image[:, 2:, 1] = white(dtype)
    result = apply("resize --size 1 --filter bilinear", image)
    assert result[0, 0, :3].tolist() == pytest.approx([white(dtype), 0, 0])


@pytest.mark.parametrize("like", PEERS)
@pytest.mark.parametrize("name", FILTERS)
def test_any_cutting_gives_the_same_pixels(like, name):
    rng = np.random.default_rng([PEERS.index(like), FILTERS.index(name)])
    for dtype in [np.uint8, np.uint8, *DTYPES]:
        width, height, *size = rng.integers(1, 90, 4)
        image = noise(*size, rng.integers(1, 5), dtype)
        assert_independent_of_cutting(
            f"resize --size {width}x{height} --filter {name} --like {like}", image
        )


@pytest.mark.parametrize(
    ("options", "size"),
    [("--scale 0.5 --like opencv --filter box", (86, 22)), ("--size 5x40", (3, 400))],
)
def test_halves_and_slivers_are_independent_of_cutting(options, size):
    assert_independent_of_cutting(f"resize {options}", noise(*size))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "before",
    [
        "convert",
        "pad --size 100",
        "flip --vertical",
        "crop --box 37,21,531,563",
        "flip --horizontal + crop --center 555 + affine --rotate 90 --expand",
    ],
)
def test_fast_decode_keeps_the_picture_in_place(orientation, before):
    """Each side ends one pixel into a block: ignoring that would shift the waves by 7 pixels."""
    rows, columns = np.mgrid[:601, :801]
    waves = 128 + 55 * np.sin(rows / 25) + 55 * np.sin(columns / 25)
    jpeg, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(waves.astype(np.uint8)).save(jpeg, "JPEG", quality=98, exif=exif)

    def shrink(*options):
        chain = f"{before} + resize --long 25".split()
        result = run(*chain, *options, "-f", "npy", stdin=jpeg.getvalue())
        return np.load(io.BytesIO(result.stdout))

    for style in [(), ("--filter", "box", "--like", "opencv")]:
        fast, exact = shrink("--fast-decode", *style), shrink(*style)
        assert_same(fast, exact, 3)
        assert (fast != exact).any()


@pytest.mark.parametrize(
    "step",
    [
        "crop --center 330x256",
        "pad --multiple 48",
        "gauss -s 1",
        "flatfield --flat photo.jpg",
    ],
)
def test_fast_decode_yields_to_a_step_that_depends_on_the_size(step, tmp_path):
    Image.fromarray(noise(320, 256)).save(tmp_path / "photo.jpg")
    command = f"{step} + resize --short 16 photo.jpg".split()
    assert run(*command, "--fast-decode", cwd=tmp_path).stdout == run(*command, cwd=tmp_path).stdout


def test_a_nan_spoils_only_the_outputs_that_read_it():
    image = np.ones((8, 8), np.float32)
    image[5, 2] = np.nan
    expected = np.ones((4, 4), np.float32)
    expected[2, 1] = np.nan
    assert_same(apply("resize --scale 0.5 --filter box", image), expected)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("", 2, "--short"),
        ("--short 5 --long 9", 2, "--long"),
        ("--size 0x4", 2, "--size"),
        ("--scale 0", 2, "--scale"),
        ("--scale 1e300", 1, "4e+300x4e+300 is past the limit"),
        ("--size 100000", 1, "--max-pixels"),
    ],
)
def test_refusals(options, status, words):
    result = run("resize", *options.split(), stdin=npy_bytes(noise(4, 4)), status=status)
    assert words in result.stderr
