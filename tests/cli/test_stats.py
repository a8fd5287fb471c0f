"""stats, against NumPy in float64."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import DTYPES, apply, noise, npy_bytes, run, white
from terminals import on_terminal
from trees import make_classes, save

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def stats(*args, chain="", **options):
    return json.loads(run(*chain.split(), "stats", "--json", *args, **options).stdout)


def save_arrays(images):
    for index, image in enumerate(images):
        np.save(f"{index}.npy", image)
    return [f"{index}.npy" for index in range(len(images))]


def assert_describes(actual, images, channels=3):
    scaled = (np.atleast_3d(image).astype(np.float64) / white(image.dtype) for image in images)
    planes = [np.broadcast_to(x, (*x.shape[:2], channels)).reshape(-1, channels).T for x in scaled]
    pooled = np.ascontiguousarray(np.concatenate(planes, axis=1))
    own = np.mean([np.ascontiguousarray(plane).std(axis=1) for plane in planes], axis=0)

    assert (actual["count"], actual["channels"]) == (len(images), channels)
    assert actual["pixels"] == pooled.shape[1]
    for key, expected in [
        ("mean", pooled.mean(1)),
        ("std", pooled.std(1)),
        ("mean_image_std", own),
    ]:
        np.testing.assert_allclose(actual[key], expected, rtol=1e-12, atol=1e-15)
    for key, axis in [("height", 0), ("width", 1)]:
        sides = [image.shape[axis] for image in images]
        assert actual[key] == {"min": min(sides), "max": max(sides), "mean": np.mean(sides)}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_each_type(dtype, channels):
    images = [noise(*size, channels, dtype) for size in [(1, 1), (97, 13), (32, 40), (17000, 2)]]
    assert_describes(stats("--channels", channels, *save_arrays(images)), images, channels)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_mixed_files_count_as_tensorize_sees_them(channels):
    names = save_arrays([noise(20, 10, c, dtype) for c in (1, 2, 3, 4) for dtype in DTYPES])
    options = ["--channels", channels, "--alpha", "black", *names]
    run("tensorize", *options, "-o", "x.npy")
    tensor = np.load("x.npy").astype(np.float64)

    actual = stats(*options)
    np.testing.assert_allclose(actual["mean"], tensor.mean((0, 2, 3)), rtol=1e-7)
    np.testing.assert_allclose(actual["std"], tensor.std((0, 2, 3)), rtol=1e-7)


def test_gray_has_one_channel_until_colour_comes():
    images = [noise(9, 5, 1), noise(7, 7, 1, np.uint16), noise(4, 6, 3, np.float32)]
    names = save_arrays(images)
    assert_describes(stats(*names[:2]), images[:2], channels=1)
    assert_describes(stats(*names), images)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_bright_and_nearly_flat_image_neither_overflows_nor_cancels(dtype):
    image = np.full((2100, 2000), white(dtype), dtype)
    image[0, 0] -= 1
    actual = stats(stdin=npy_bytes(image))
    expected = np.sqrt(image.size - 1) / image.size / white(dtype)
    np.testing.assert_allclose(actual["std"], [expected], rtol=1e-12)


def test_after_a_chain():
    chain = "resize --short 16 + gauss + crop --center 15"
    images = [noise(40, 30), noise(21, 50)]
    expected = [apply(chain, image) for image in images]
    assert_describes(stats(*save_arrays(images), chain=f"{chain} +"), expected)


def test_sizes_are_upright():
    exif = Image.Exif()
    exif[0x112] = 6
    pixels = save(Path("a.png"), exif=exif)
    assert_describes(stats("a.png"), [np.rot90(pixels, -1)])
    assert_describes(stats("a.png", "--no-orient"), [pixels])
    assert_describes(stats("a.png", chain="crop --box 0,0,9,2 +"), [np.rot90(pixels, -1)[:2]])


def test_the_output_does_not_depend_on_threads_strips_or_cpu():
    names = save_arrays([noise(50 + i, 31, 3, DTYPES[i % 3]) for i in range(12)])
    for inputs in (names, names[2:3]):
        expected = stats(*inputs, "-j1")
        assert stats(*inputs, "-j5", env={"IMGPRE_STRIP_ROWS": "3"}) == expected
        assert stats(*inputs, "-j2", env={"IMGPRE_CPU": "c"}) == expected


def test_bad_files_are_left_out():
    good = noise(5, 5, 3, np.float32)
    names = save_arrays([good, good * np.nan, good + np.inf])
    Path("empty.jpg").touch()
    actual = stats(*names, "empty.jpg", status=3)
    assert_describes(actual, [good])
    assert actual["failed"] == 3


def test_an_empty_part():
    make_classes(Path("in"), count=1)
    assert stats("in", "--part", "0/2")["mean"] == []
    assert run("stats", "in", "--part", "0/2").stdout.split() == [b"count", b"0"]


def test_classes():
    names = list(make_classes(Path("in"), count=5))
    Path("classes.txt").write_text("dog\nemu\ncat\n")
    Path("ids.csv").write_text("".join(f"{n},{7 if 'cat' in n else 2}\n" for n in names))

    def classes(*options):
        return [(c["label"], c["name"], c["count"]) for c in stats("in", *options)["classes"]]

    listed = classes("--labels", "dirs", "--classes", "classes.txt")
    assert listed == [(0, "dog", 2), (1, "emu", 0), (2, "cat", 3)]
    assert classes("--labels", "ids.csv") == [(2, None, 2), (7, None, 3)]
    assert b"3   60.00%  cat" in run("stats", "--labels", "dirs", "in").stdout


def test_masks_count_their_labels():
    masks = [noise(30, 20, 1) // 64, noise(9, 9, 1) // 128 * 255, np.full((3, 3), 999, np.uint16)]
    for index, mask in enumerate(masks):
        save(Path(f"in/{index}.png"), mask)
    labels, pixels = np.unique(np.concatenate([m.ravel() for m in masks]), return_counts=True)

    assert stats("--mask", "in")["mask_labels"] == [
        {"label": label, "count": sum(label in mask for mask in masks), "pixels": count}
        for label, count in zip(labels, pixels, strict=True)
    ]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-5, 0), (100, 10003)])
def test_the_last_line_normalises_a_tensor(scale, offset):
    images = [noise(20, 10, 3, np.float32, seed) * np.float32(scale) for seed in range(3)]
    images = [(image + offset) * np.float32([1, 1, 0]) for image in images]
    names = save_arrays(images)
    pasted = run("stats", *names).stdout.splitlines()[-1].split()
    run("tensorize", *pasted, *names, "-o", "x.npy")

    np.testing.assert_allclose(np.load("x.npy").mean((0, 2, 3)), 0, atol=1e-3)
    np.testing.assert_allclose(np.load("x.npy").std((0, 2, 3)), [1, 1, 0], atol=1e-3)


def test_only_a_terminal_gets_a_histogram():
    save(Path("a.png"), np.full((8, 8), 130, np.uint8))
    assert f"gray   {' ' * 32}\u2588 " in on_terminal("stats", "a.png", LC_ALL="C.UTF-8")
    narrow = on_terminal("stats", "a.png", columns=30, LC_ALL="C")
    assert f"gray   {' ' * 8}# " in narrow
    assert max(map(len, narrow.splitlines())) <= 30
    assert b"#" not in run("stats", "a.png").stdout
