"""The plain steps that augmentation draws: against Pillow on u8, and formulas on the rest."""

import colorsys

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

from support import DTYPES, apply, assert_independent_of_cutting, assert_same, noise, run, white
from tone_models import store

SHAPES = [(1, 1, 3), (2, 9, 1), (9, 2, 3), (67, 41, 1), (67, 41, 3), (530, 5, 3)]
ENHANCERS = {
    "brightness": ImageEnhance.Brightness,
    "contrast": ImageEnhance.Contrast,
    "saturation": ImageEnhance.Color,
    "sharpness": ImageEnhance.Sharpness,
}
GRAY = [0.299, 0.587, 0.114]


def dull(width, height, channels):
    """Uneven levels, whose range differs from channel to channel."""
    levels = (noise(width, height, channels) / 255) ** 2
    return np.uint8(20 + levels * [200, 90, 150, 235][:channels])


def assert_like_pillow(chain, function, shapes=SHAPES, tolerance=0):
    for shape in shapes:
        image = dull(*shape)
        assert_same(apply(chain, image), np.array(function(Image.fromarray(image))), tolerance)


@pytest.mark.parametrize("name", ENHANCERS)
@pytest.mark.parametrize("factor", [0, 0.73, 1.9])
def test_factors(name, factor):
    assert_like_pillow(
        f"adjust --{name} {factor}",
        lambda image: ENHANCERS[name](image).enhance(factor),
        [*SHAPES, (33, 7, 4)],
    )


@pytest.mark.parametrize("turn", [-0.5, -0.1, 0, 0.33])
def test_hue(turn):
    image = noise(530, 200)
    hsv = np.array(Image.fromarray(image).convert("HSV"))
    hsv[..., 0] += int(turn * 255) % 256
    expected = Image.frombytes("HSV", (530, 200), hsv.tobytes()).convert("RGB")
    assert_same(apply(f"adjust --hue {turn}", image), np.array(expected))


@pytest.mark.parametrize(
    "chain, function",
    [
        ("adjust --autocontrast", ImageOps.autocontrast),
        ("equalize --like pillow", ImageOps.equalize),
        ("lut --posterize 3", lambda image: ImageOps.posterize(image, 3)),
        ("lut --posterize 12", lambda image: image),
        ("lut --solarize 100", lambda image: ImageOps.solarize(image, 100)),
        ("lut --solarize 30%", lambda image: ImageOps.solarize(image, 76.5)),
    ],
)
def test_tables(chain, function):
    assert_like_pillow(chain, function)


def test_options_act_in_the_order_typed():
    image = noise(40, 30)
    options = ["--contrast 2", "--brightness 0.4", "--autocontrast", "--contrast 0.5"]
    together = apply("adjust " + " ".join(options), image)
    assert_same(together, apply(" + ".join(f"adjust {option}" for option in options), image))
    assert (together != apply("adjust " + " ".join(reversed(options)), image)).any()


def softened(unit):
    rows, columns = len(unit) - 2, unit.shape[1] - 2
    around = sum(unit[y : y + rows, x : x + columns] for y in range(3) for x in range(3))
    result = unit.copy()
    result[1:-1, 1:-1] = (around + 4 * unit[1:-1, 1:-1]) / 13
    return result


def turned(rgb):
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    return colorsys.hsv_to_rgb((hue - 0.2) % 1, saturation, value)


def stretched(unit):
    low, high = unit.min((0, 1)), unit.max((0, 1))
    return (unit - low) / (high - low)


FORMULAS = {
    "adjust --brightness 1.5": lambda unit: 1.5 * unit,
    "adjust --contrast 1.5": lambda unit: 1.5 * unit - 0.5 * (unit @ GRAY).mean(),
    "adjust --saturation 1.5": lambda unit: 1.5 * unit - 0.5 * (unit @ GRAY)[..., None],
    "adjust --sharpness 1.5": lambda unit: 1.5 * unit - 0.5 * softened(unit),
    "adjust --hue -0.2": lambda unit: np.apply_along_axis(turned, 2, unit),
    "adjust --autocontrast": stretched,
    "lut --posterize 2": lambda unit: np.floor(4 * unit) / 4,
    "lut --solarize 60%": lambda unit: np.where(unit < 0.6, unit, 1 - unit),
}


@pytest.mark.parametrize("chain", FORMULAS)
@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_deeper_samples_follow_the_formulas(chain, dtype):
    image = noise(23, 17, 3, dtype)
    expected = np.clip(FORMULAS[chain](image / float(white(dtype))), 0, 1) * white(dtype)
    assert_same(apply(chain, image), store(expected, dtype), 1 if dtype == np.uint16 else 1e-6)


def test_a_small_deep_image_is_equalised_too():
    image = np.uint16([[700, 700, 900, 1000, 5000]])
    assert apply("equalize --like pillow", image).tolist() == [[0, 0, 32768, 49151, 65535]]


def test_autocontrast_takes_floats_of_any_range_and_passes_over_nan():
    image = np.float32([[np.nan, -100, 0, 300]])
    assert apply("adjust --autocontrast", image).tolist() == [[0, 0, 0.25, 1]]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_stays_and_changes_no_colour(dtype, channels):
    chain = " + ".join([*FORMULAS, "equalize --like pillow"])
    image = noise(530, 9, channels, dtype)
    result = apply(f"convert --channels {channels} + {chain}", image)
    assert_same(result[..., -1], image[..., -1])
    assert_same(result[..., :-1].squeeze(), apply(chain, image[..., :-1].squeeze()))


MOVES = {
    "--rotate 9": lambda image, how: image.rotate(9, how, fillcolor="white"),
    "--rotate -121.5 --expand": lambda image, how: image.rotate(
        -121.5, how, True, fillcolor="white"
    ),
    "--translate 3,-1": lambda image, how: image.rotate(
        0, how, translate=(3, -1), fillcolor="white"
    ),
    "--matrix 1,0.25,0.125,0,1,0": lambda image, how: image.transform(
        image.size, Image.AFFINE, (1, -0.25, 0, 0, 1, 0), how, fillcolor="white"
    ),
    "--matrix 1.25,0,0.125,0,0.5,-0.25": lambda image, how: image.transform(
        image.size, Image.AFFINE, (0.8, 0, 0, 0, 2, 0), how, fillcolor="white"
    ),
}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("name", ["nearest", "bilinear", "bicubic"])
def test_affine_like_pillow(move, name):
    assert_like_pillow(
        f"affine {move} --like pillow --filter {name} --fill white",
        lambda image: MOVES[move](image, getattr(Image, name.upper())),
        tolerance=int(name != "nearest"),
    )


def test_affine_like_pillow_beyond_its_fixed_point():
    assert_like_pillow(
        "affine --matrix 1,0.25,0.125,0,1,0 --like pillow --filter nearest --fill white",
        lambda image: MOVES["--matrix 1,0.25,0.125,0,1,0"](image, Image.NEAREST),
        [(40000, 8, 1)],
    )


def test_affine_like_pillow_lets_no_hidden_colour_bleed():
    image = np.where(
        noise(30, 30, 1)[..., None] > 128, *np.uint8([[200, 0, 0, 255], [0, 255, 0, 0]])
    )
    result = apply("convert --channels 4 + affine --rotate 9 --like pillow", image)
    assert np.unique(result[result[..., 3] > 0, :3], axis=0).tolist() == [[200, 0, 0]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_erasing_a_box(dtype):
    image = noise(40, 30, 3, dtype)
    expected = image.copy()
    expected[20:, :7] = [white(dtype), 0, 0]
    assert_same(apply("erase --box -3,20,10,99 --fill red", image), expected)
    assert_same(apply("erase --box 40,0,5,5", image), image)
    assert (apply("erase --box 0,0,3,3 --fill 1", noise(3, 3, 13, dtype)) == 1).all()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "chain",
    [
        "adjust --autocontrast --contrast 0.8 --hue 0.1 --saturation 2 --sharpness 2",
        "equalize --like pillow + erase --box 30,20,25,11",
        "affine --rotate 20 --like pillow --filter nearest",
        "affine --scale 1.3 --like pillow --filter nearest",
        "affine --rotate 20 --like pillow --filter bicubic",
    ],
)
def test_cutting(chain, dtype):
    assert_independent_of_cutting(chain, noise(83, 47, 3, dtype))


@pytest.mark.parametrize(
    "step, message",
    [
        ("adjust", "say what to change"),
        ("adjust --brightness -0.1", "--brightness"),
        ("adjust --hue 30", "0.5"),
        ("adjust" + " --hue 0" * 17, "at most 16"),
        ("lut --posterize 0", "--posterize"),
        ("equalize --clahe --like pillow", "no --clahe"),
        ("affine --rotate 3 --like pillow --border reflect", "no --border"),
        ("affine --matrix 1,0,0.1,0,1,0,0,0,1 --like pillow", "no perspective"),
        ("erase --box 0,0,0,5", "at least 1"),
        ("erase --box 0,0,5,5 --scale 0.1,0.2", "--scale cannot be combined"),
    ],
)
def test_bad_options(step, message):
    assert message in run(*step.split(), "-f", "npy", status=2).stderr
