"""deconvolve, against plain NumPy models and scenes whose truth is known."""

import numpy as np
import pytest
from PIL import Image

from support import DTYPES, apply, assert_independent_of_cutting, assert_same, noise, run, white

METHODS = ["wiener", "lucy"]
LOPSIDED = np.array([[0, 1, 0, 2], [1, 9, 20, 0], [3, 0, 2, 1]])


def bell(sigma):
    line = np.exp(-(np.arange(-round(3 * sigma), round(3 * sigma) + 1) ** 2) / (2 * sigma**2))
    return np.outer(line, line)


def response(psf, shape):
    placed = np.zeros(shape)
    placed[: psf.shape[0], : psf.shape[1]] = psf
    return np.fft.fft2(np.roll(placed, [-(side // 2) for side in psf.shape], (0, 1)))


def filtered(image, gains):
    return np.fft.ifft2(np.fft.fft2(image) * gains).real


def wiener_model(image, psf, balance):
    blur = response(psf / psf.sum(), image.shape)
    laplacian = response(np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]), image.shape)
    return filtered(image, blur.conj() / (abs(blur) ** 2 + balance * abs(laplacian) ** 2))


def lucy_model(image, psf, iterations):
    reach = max(psf.shape)
    seen, frame = np.pad(image, reach), np.pad(np.ones(image.shape), reach)
    blur = response(psf / psf.sum(), seen.shape)
    coverage = np.maximum(filtered(frame, blur.conj()), 1e-9)
    estimate = np.ones(seen.shape)
    for _ in range(iterations):
        ratio = seen / np.maximum(filtered(estimate, blur), 1e-9)
        estimate *= filtered(ratio, blur.conj()) / coverage
    return estimate[reach:-reach, reach:-reach]


def scene(width, height):
    """Rectangles on a slope, so that opposite edges differ."""
    rng = np.random.default_rng(1)
    image = np.add.outer(np.linspace(0.2, 0.5, height), np.linspace(0, 0.3, width))
    for x, y, w, h in rng.integers(0, (width, height, 30, 30), (width * height // 300, 4)):
        image[y : y + h, x : x + w] = rng.uniform(0.15, 0.85)
    return image


def save_table(folder, psf):
    np.savetxt(folder / "psf.txt", psf)
    return folder / "psf.txt"


@pytest.mark.parametrize("dtype", DTYPES)
def test_wiener_away_from_the_edges(tmp_path, dtype):
    image = (scene(150, 120) * white(dtype)).astype(dtype)
    for psf in [LOPSIDED, np.outer([1, 5, 2], [1, 2, 9, 1, 0])]:
        actual = apply("deconvolve --balance 0.05 --psf", image, save_table(tmp_path, psf))
        expected = wiener_model(image, psf, 0.05)
        if dtype != np.float32:
            expected = expected.round().clip(0, white(dtype))
        inner = np.s_[40:-40, 40:-40]
        assert_same(actual[inner], expected.astype(dtype)[inner], 1e-5 if white(dtype) == 1 else 1)


@pytest.mark.parametrize(
    "psf",
    [LOPSIDED, np.outer([1, 5, 2], [1, 2, 9, 1]), np.ones((5, 1)), noise(24, 23, 1) + 20.0],
    ids=["direct", "separable", "column", "transformed"],
)
@pytest.mark.parametrize("size", [(80, 41), (3, 2)])
def test_lucy_everywhere(tmp_path, psf, size):
    image = noise(*size, 1, np.float32)
    actual = apply(
        "deconvolve --method lucy --iterations 6 --psf", image, save_table(tmp_path, psf)
    )
    assert_same(actual, lucy_model(image, psf, 6).astype(np.float32), 2e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("name", "psf"),
    [("gauss:1.5", bell(1.5)), (f"motion:{11 * 2**0.5},-45", np.eye(11))],
    ids=["gauss", "motion"],
)
def test_it_sharpens_right_up_to_the_edges(method, name, psf):
    """The blur brings in light from outside the frame, as a camera's does."""
    world = scene(240, 200)
    frame = np.s_[20:-20, 20:-20]
    truth = world[frame] * 255
    blurred = (filtered(world, response(psf / psf.sum(), world.shape))[frame] * 255).round()
    restored = apply(f"deconvolve --method {method} --psf {name}", blurred.astype(np.uint8))
    is_border = np.pad(np.zeros((140, 180), bool), 10, constant_values=True)
    for part in [is_border, ~is_border]:
        before, after = (np.mean((image - truth)[part] ** 2) for image in (blurred, restored))
        assert after < 0.8 * before


def disk_by_counting(radius):
    fine = (np.arange(9 * 200) + 0.5) / 200 - 4.5
    return (np.hypot(fine, fine[:, None]) < radius).reshape(9, 200, 9, 200).sum((1, 3))


@pytest.mark.parametrize(
    ("name", "psf"),
    [
        ("gauss:1.2", bell(1.2)),
        ("disk:3.3", disk_by_counting(3.3)),
        ("motion:5,0", np.ones((1, 5))),
        ("motion:4,90", np.array([[1], [2], [2], [2], [1]])),
        (f"motion:{3 * 2**0.5},45", np.eye(3)[::-1]),
        (f"motion:{3 * 2**0.5},315", np.eye(3)),
        ("gauss:1e-300", np.ones((1, 1))),
        ("disk:1e-300", np.ones((1, 1))),
        ("motion:1e-300,1e300", np.ones((1, 1))),
    ],
)
def test_named_blurs(name, psf):
    image = noise(30, 30, 1, np.float32)
    actual = apply(f"deconvolve --method lucy --iterations 2 --psf {name}", image)
    assert_same(actual, lucy_model(image, psf, 2).astype(np.float32), 1e-4)


def test_a_psf_may_be_any_kind_of_file(tmp_path):
    image = noise(20, 20)
    expected = apply("deconvolve --psf", image, save_table(tmp_path, LOPSIDED))
    Image.fromarray(LOPSIDED.astype(np.uint8)).convert("RGB").save(tmp_path / "psf.png")
    np.save(tmp_path / "psf.npy", LOPSIDED.astype(np.float32) / 8)
    np.savetxt(tmp_path / "psf.csv", LOPSIDED, delimiter=",")
    np.savetxt(tmp_path / "psf", LOPSIDED)
    for name in ["psf.png", "psf.npy", "psf.csv", "psf"]:
        assert_same(apply("deconvolve --psf", image, tmp_path / name), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_each_colour_is_restored_alone_and_alpha_is_kept(method, channels):
    chain = f"deconvolve --psf motion:15,20 --method {method}"
    image = noise(21, 17, channels)
    expected = image.copy()
    for channel in range(1 if channels == 2 else 3):
        expected[..., channel] = apply(chain, image[..., channel].copy())
    assert_same(apply(chain, image), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("psf", ["gauss:2", "motion:15,30", "disk:14"])
def test_flat_images_stay_flat(method, psf):
    for shape, level in [((1, 1), 90), ((2, 70), 255), ((30, 20), 0)]:
        image = np.full(shape, level, np.uint8)
        assert_same(apply(f"deconvolve --psf {psf} --method {method}", image), image)


@pytest.mark.parametrize("method", METHODS)
def test_samples_that_are_not_finite_count_as_black(method):
    chain = f"deconvolve --psf gauss:1 --method {method}"
    image = noise(20, 20, 1, np.float32)
    image[5, 5:8] = [np.nan, np.inf, -np.inf]
    assert_same(apply(chain, image), apply(chain, np.where(np.isfinite(image), image, 0)))


@pytest.mark.parametrize("psf", ["gauss:2", "disk:14"])
def test_lucy_keeps_the_light_of_a_star_on_black(psf):
    image = np.zeros((120, 120), np.float32)
    image[58:62, 58:62] = 1
    restored = apply(f"deconvolve --method lucy --psf {psf}", image)
    assert restored.min() == 0
    assert restored.sum() == pytest.approx(16, rel=1e-3)


@pytest.mark.parametrize("method", ["wiener", "lucy --iterations 3"])
@pytest.mark.parametrize("psf", ["gauss:1", "motion:12,30", "disk:13"])
def test_independent_of_cutting(method, psf):
    rng = np.random.default_rng(list((method + psf).encode()))
    for dtype in DTYPES:
        width, height, channels = rng.integers(1, (100, 40, 4), endpoint=True)
        image = noise(width, height, channels, dtype)
        assert_independent_of_cutting(f"deconvolve --psf {psf} --method {method}", image)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "--psf must name the blur"),
        ("--psf gauss:0", "--psf: gauss:0: expected gauss:S, with S above 0 and at most 100"),
        ("--psf gauss:nan", "expected gauss:S"),
        ("--psf disk:301", "expected disk:R"),
        ("--psf disk:2,3", "expected disk:R"),
        ("--psf motion:9", "expected motion:LEN,DEG"),
        ("--psf gaussian:2", "expected an image, a table of numbers, gauss:S"),
        ("--psf gauss:1 --balance 0", "--balance"),
        ("--psf gauss:1 --iterations 5", "--iterations needs --method lucy"),
        ("--psf gauss:1 --method lucy --iterations 0", "--iterations"),
        ("--psf gauss:1 --method lucy --balance 1", "--balance needs --method wiener"),
        ("--psf zero.txt", "--psf: zero.txt: its weights sum to zero"),
        ("--psf black.png", "black.png: its weights sum to zero"),
        ("--psf nan.npy", "nan.npy: it holds NaN"),
        ("--psf negative.txt --method lucy", "lucy cannot use negative weights"),
        ("--psf word.txt", "word.txt"),
        ("--psf absent.png", "absent.png"),
    ],
)
def test_bad_options(tmp_path, options, words):
    (tmp_path / "zero.txt").write_text("0.1 0.2 -0.3\n")
    (tmp_path / "negative.txt").write_text("-1 9 1\n")
    (tmp_path / "word.txt").write_text("1 2\n3 four\n")
    Image.new("L", (3, 3)).save(tmp_path / "black.png")
    np.save(tmp_path / "nan.npy", np.float32([[1, np.nan]]))
    assert words in run("deconvolve", *options.split(), status=2, cwd=tmp_path).stderr


def test_padding_counts_against_max_pixels(tmp_path):
    np.save(tmp_path / "in.npy", noise(10, 10))
    arguments = ["--psf", "disk:40", "--max-pixels", 1000, "in.npy", "-o", "out.npy"]
    assert "--max-pixels" in run("deconvolve", *arguments, status=1, cwd=tmp_path).stderr
