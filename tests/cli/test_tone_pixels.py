"""convert, gray and color against NumPy models, and what every tone step must keep to."""

import colorsys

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
from tone_models import assert_near, channels_of, gray, squeeze, store, with_alpha_of

DEPTHS = {np.uint8: "8", np.uint16: "16", np.float32: "f32"}


@pytest.mark.parametrize("source", [np.uint8, np.uint16])
@pytest.mark.parametrize("target", DTYPES)
def test_every_integer_level_changes_depth_exactly(source, target):
    image = np.arange(white(source) + 1, dtype=source).reshape(-1, 128)
    expected = store(image / white(source) * white(target), target)
    assert_same(apply(f"convert --depth {DEPTHS[target]}", image), expected)


@pytest.mark.parametrize("target", [np.uint8, np.uint16])
def test_floats_round_to_even_and_clamp(target):
    odd = np.array([np.nan, np.inf, -np.inf, -0.1, 1.1, 0.5], np.float32)
    image = np.concatenate([odd, noise(100, 1, 1, np.float32)[0], odd])[None]
    expected = store(np.nan_to_num(image * np.float32(white(target))), target)
    assert_same(apply(f"convert --depth {DEPTHS[target]}", image), expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("source", [1, 2, 3, 4])
@pytest.mark.parametrize("target", [1, 2, 3, 4])
def test_channels(dtype, source, target):
    image = noise(37, 5, source, dtype)
    colour, alpha = channels_of(image)
    if target < 3:
        colour = gray(colour)
    if alpha is not None and target % 2:
        cover = alpha / np.float64(white(dtype))
        colour = store(colour * cover + white(dtype) * (1 - cover), dtype)
    parts = [np.broadcast_to(colour, (5, 37, 1 if target < 3 else 3))]
    if target % 2 == 0:
        parts.append(np.full((5, 37, 1), white(dtype), dtype) if alpha is None else alpha)
    assert_near(apply(f"convert --channels {target}", image), squeeze(np.dstack(parts)))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("white", [244, 224, 204]), ("black", [40, 20, 0]), ("drop", [200, 100, 0])],
)
def test_alpha_option_decides_how_alpha_goes(mode, expected):
    image = np.array([[[200, 100, 0, 51]]], np.uint8)
    assert apply(f"convert --channels 3 --alpha {mode}", image).tolist() == [[expected]]


def test_channels_mix_at_the_finer_depth():
    image = noise(20, 4)
    assert_same(
        apply("convert --depth 16 --channels 1", image), gray(image * np.uint16(257))[..., 0]
    )


def test_signed_values_do_not_become_integers():
    chain = "sobel --axis x --signed + convert --depth 8 -f npy"
    result = run(*chain.split(), stdin=npy_bytes(noise(9, 9, 1)), status=1)
    assert "u8 cannot hold signed values" in result.stderr


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("--method mean", lambda rgb: rgb.mean(2)),
        ("--method max", lambda rgb: rgb.max(2)),
        ("--method r", lambda rgb: rgb[..., 0]),
        ("--method g", lambda rgb: rgb[..., 1]),
        ("--method b", lambda rgb: rgb[..., 2]),
        ("--weights 1,0,4", lambda rgb: rgb @ [0.2, 0, 0.8]),
        ("--weights 7,0,0", lambda rgb: rgb[..., 0]),
    ],
)
def test_gray_methods(dtype, channels, options, model):
    image = noise(41, 7, channels, dtype)
    expected = store(model(image[..., :3].astype(np.float64)), dtype)[..., None]
    assert_near(apply(f"gray {options}", image), with_alpha_of(image, expected))


@pytest.mark.parametrize("dtype", DTYPES)
def test_gray_keeps_gray_as_it_is(dtype):
    image = noise(70, 9, 1, dtype)
    assert_same(apply("gray --method max", image), image)
    assert_same(apply("gray", np.dstack([image] * 3)), image)
    assert_same(apply("gray --weights 0.21,0.72,0.07", np.dstack([image] * 3)), image)


def hsv_model(rgb):
    return np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel), 2, rgb)


def ycbcr_model(rgb):
    jfif = [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]]
    return rgb @ np.transpose(jfif) + [0, 0.5, 0.5]


def lab_model(rgb):
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = [
        [0.412453, 0.357580, 0.180423],
        [0.212671, 0.715160, 0.072169],
        [0.019334, 0.119193, 0.950227],
    ]
    xyz = linear @ np.transpose(to_xyz) / [0.950456, 1, 1.088754]
    curved = np.where(xyz > 216 / 24389, np.cbrt(xyz), (24389 / 27 * xyz + 16) / 116)
    x, y, z = np.moveaxis(curved, 2, 0)
    return np.dstack([1.16 * y - 0.16, (500 * (x - y) + 128) / 255, (200 * (y - z) + 128) / 255])


SPACES = {
    "bgr": lambda rgb: rgb[..., ::-1],
    "hsv": hsv_model,
    "ycbcr": ycbcr_model,
    "lab": lab_model,
}


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_deep_colour_follows_the_formula_and_comes_back(space, dtype):
    image = noise(31, 17, 4, dtype)
    expected = store(SPACES[space](image[..., :3] / np.float64(white(dtype))) * white(dtype), dtype)
    converted = apply(f"color --to {space}", image)
    assert_same(converted, with_alpha_of(image, expected), 1 if dtype == np.uint16 else 1e-6)

    # Near black, sRGB's steep start magnifies the rounding of a and b.
    tolerance = {"lab": 40, "hsv": 4}.get(space, 2) if dtype == np.uint16 else 1e-5
    assert_same(apply(f"color --from {space}", converted), image, tolerance)


@pytest.mark.parametrize("space", SPACES)
def test_8_bit_colour_survives_a_trip_through_16_bits(space):
    image = noise(64, 64)
    chain = f"convert --depth 16 + color --to {space} + color --from {space} + convert --depth 8"
    assert_same(apply(chain, image), image)


@pytest.mark.parametrize("space", SPACES)
def test_8_bit_colour_follows_the_formula(space):
    image = noise(1100, 3, 4) | 16  # OpenCV's Lab, which we follow, strays in the darkest colours
    expected = SPACES[space](image[..., :3] / 255) * ([180, 255, 255] if space == "hsv" else 255)
    actual = apply(f"color --to {space}", image)
    error = np.abs(actual[..., :3] - expected)
    if space == "hsv":
        error[..., 0] = np.minimum(error[..., 0], 180 - error[..., 0])
    assert error.max() <= 1.5
    assert_same(actual[..., 3], image[..., 3])


@pytest.mark.parametrize(
    ("space", "dtype", "neutral"),
    [
        ("lab", np.uint8, 128),
        ("lab", np.uint16, 128 * 257),
        ("ycbcr", np.uint8, 128),
        ("ycbcr", np.uint16, 32768),
        ("ycbcr", np.float32, 0.5),
    ],
)
def test_gray_has_no_chroma(space, dtype, neutral):
    ramp = store(np.linspace(0, white(dtype), 256)[None], dtype)
    assert np.all(apply(f"color --to {space}", ramp)[..., 1:] == neutral)


def test_two_spaces_meet_in_rgb():
    image = noise(40, 3)
    expected = apply("color --to lab", apply("color --from hsv", image))
    assert_same(apply("color --from hsv --to lab", image), expected)


def test_gray_is_in_no_other_space():
    result = run("color", "--from", "lab", stdin=npy_bytes(noise(3, 3, 1)), status=1)
    assert "--from lab needs three channels, but the image is gray" in result.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("gray --weights 0,0,0", "--weights needs a weight above 0"),
        ("gray --weights 1,2", "--weights"),
        ("gray --weights 1,-2,3", "--weights"),
        ("gray --method max --weights 1,1,1", "--weights cannot go with --method max"),
        ("convert --channels 5", "--channels"),
        ("convert --depth 12", "--depth"),
        ("color", "needs --to or --from"),
        ("color --to cmyk", "--to"),
    ],
)
def test_bad_options(command, message):
    assert message in run(*command.split(), status=2).stderr


CHAINS = [
    "convert --depth 8 --channels 3",
    "convert --depth f32 --channels 2",
    "gray --weights 3,1,2",
    "color --to hsv + color --from hsv --to ycbcr + color --from ycbcr --to lab + color --from lab",
    "lut --gamma 0.7 + lut --invert + lut --colormap turbo",
    "equalize",
    "equalize --clahe --tiles 3x4",
    "equalize --clahe --per-channel --tiles 2",
    "flatfield --auto 5",
    "flatfield --auto 21",
]


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_tone_steps_do_not_depend_on_cutting(chain, dtype):
    rng = np.random.default_rng([CHAINS.index(chain), DTYPES.index(dtype)])
    for largest in [6, 120]:
        image = noise(*rng.integers(1, largest, 2), rng.integers(1, 5), dtype)
        assert_independent_of_cutting(chain, image)


@pytest.mark.parametrize("chain", CHAINS)
def test_tone_steps_survive_values_that_are_not_numbers(chain):
    image = noise(40, 30, 4, np.float32)
    odd = np.resize(
        np.array([np.nan, np.inf, -np.inf, -3, 3e38], np.float32), image[::3, ::4].shape
    )
    image[::3, ::4] = odd
    assert_independent_of_cutting(chain, image)
