"""resize-bicubic on images, against a NumPy model."""

import json

import numpy as np
import pytest
from PIL import Image

import tensor_models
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

# Options for a 31x23 image, and the model's size, align_corners and scales.
MODES = [
    ("--size 50x17", ((17, 50), False, (0, 0))),
    ("--size 50x17 --align-corners", ((17, 50), True, (0, 0))),
    ("--scale 1.7", ((39, 52), False, (1.7, 1.7))),
    ("--scale 0.3,2.1", ((48, 9), False, (2.1, 0.3))),
    ("--scale 0.3,2.1 --align-corners", ((48, 9), True, (0, 0))),
    ("--scale 0.001", ((1, 1), False, (0, 0))),
]


def resized(image, *arguments):
    return tensor_models.bicubic(image.T.swapaxes(-1, -2), *arguments).swapaxes(-1, -2).T


def assert_matches(actual, exact):
    if actual.dtype.kind == "f":
        np.testing.assert_allclose(actual, exact, rtol=0, atol=2e-6)
    else:
        top = white(actual.dtype)
        np.testing.assert_allclose(actual, exact.clip(0, top), rtol=0, atol=0.5 + 2e-6 * top)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("options, arguments", MODES)
def test_every_mode(dtype, channels, options, arguments):
    image = noise(31, 23, channels, dtype)
    actual = apply(f"resize-bicubic {options}", image)
    assert actual.dtype == dtype
    assert_matches(actual, resized(image, *arguments))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [2, 4])
def test_colour_is_weighted_by_alpha(dtype, channels):
    image = noise(31, 23, channels, dtype)
    image[..., -1] = image[..., -1] / 4 + white(dtype) / 2
    alpha = image[..., -1:].astype(np.float64)
    new_alpha = resized(alpha, (17, 50))
    colour = resized(image[..., :-1] * alpha, (17, 50)) / new_alpha
    assert_matches(apply("resize-bicubic --size 50x17", image), np.dstack([colour, new_alpha]))


@pytest.mark.parametrize("options", ["", "--align-corners"])
def test_one_pixel_fills_the_result(options):
    image = noise(1, 1)
    assert_same(apply(f"resize-bicubic --size 5x3 {options}", image), np.tile(image, (3, 5, 1)))


@pytest.mark.parametrize("channels, dtype", [(1, np.float32), (3, np.uint8), (4, np.uint16)])
@pytest.mark.parametrize("options", ["--scale 2.3", "--size 11x7 --align-corners"])
def test_independent_of_cutting(channels, dtype, options):
    assert_independent_of_cutting(f"resize-bicubic {options}", noise(47, 53, channels, dtype))


@pytest.mark.parametrize("options, arguments", MODES[:5])
def test_a_mask_takes_the_nearest_label(options, arguments, tmp_path):
    mask = noise(31, 23, 1)
    Image.fromarray(mask).save(tmp_path / "mask.png")
    result = run(
        "resize-bicubic", *options.split(), "--mask", "mask.png", "-o", "out.png", cwd=tmp_path
    )
    size, align_corners, scales = arguments
    rows, columns = (
        np.floor(tensor_models.positions(inputs, outputs, align_corners, scale) + 0.5).astype(int)
        for inputs, outputs, scale in zip(mask.shape, size, scales, strict=True)
    )
    assert_same(np.asarray(Image.open(tmp_path / "out.png")), mask[np.ix_(rows, columns)])
    assert "antialias" not in result.stderr


@pytest.mark.parametrize("options, arguments", MODES[:5])
def test_the_transform_maps_sampled_positions_to_pixel_centres(options, arguments, tmp_path):
    Image.fromarray(noise(31, 23)).save(tmp_path / "a.png")
    run(*f"resize-bicubic {options} + tensorize a.png -o x.npy".split(), cwd=tmp_path)
    transform = np.ravel(json.loads((tmp_path / "x.npy.jsonl").read_text())["transform"])
    size, align_corners, scales = arguments
    for inputs, outputs, scale, (factor, shift) in zip(
        (23, 31), size, scales, (transform[[4, 5]], transform[[0, 2]]), strict=True
    ):
        centres = tensor_models.positions(inputs, outputs, align_corners, scale) + 0.5
        np.testing.assert_allclose(centres * factor + shift, np.arange(outputs) + 0.5, atol=1e-9)


@pytest.mark.parametrize(
    "options, warnings",
    [("--size 20", 0), ("--scale 0.5", 0), ("--size 40x19", 1), ("--scale 0.49,1", 1)],
)
def test_a_shrink_beyond_2x_warns_once(options, warnings, tmp_path):
    for name in "a.png", "b.png":
        Image.fromarray(noise(40, 40)).save(tmp_path / name)
    result = run("resize-bicubic", *options.split(), "a.png", "b.png", "-o", "out/", cwd=tmp_path)
    assert result.stderr.count("does not antialias") == warnings


@pytest.mark.parametrize("options", ["", "--size 4 --scale 2", "--scale 0", "--scale 1,2,3"])
def test_wrong_options(options):
    result = run("resize-bicubic", *options.split(), stdin=npy_bytes(noise(4, 4)), status=2)
    assert "--scale" in result.stderr


@pytest.mark.parametrize("scale, message", [("2e8", "pixels a side"), ("1e5", "--max-pixels")])
def test_a_huge_result_is_refused(scale, message):
    result = run("resize-bicubic", "--scale", scale, stdin=npy_bytes(noise(4, 4)), status=1)
    assert message in result.stderr
