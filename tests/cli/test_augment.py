"""jitter, erase, rand-augment and trivial-augment. tests/parity holds them against torchvision."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from annotation_files import read_coco, write_coco
from support import DTYPES, apply, assert_same, noise, read_json_lines, run, white
from trees import load, save

pytestmark = pytest.mark.usefixtures("in_empty_folder")

JITTER = "jitter --brightness 0.4 --contrast 1.5 --saturation 0.2..0.9 --hue 10%"


def draws(chain, image, copies):
    """The result of each, and the plain steps that it was drawn as."""
    np.save("a.npy", image)
    run(*f"{chain} a.npy --copies {copies} -o out/ --manifest m.jsonl".split())
    lines = read_json_lines("m.jsonl")
    return [(np.load(f"out/{line['output']}"), line["drawn"]) for line in lines]


def drawn(chain, copies, size=(4, 4)):
    np.save("a.npy", noise(*size))
    run(*f"{chain} + tensorize --size 1 a.npy --copies {copies} -o x.npy".split())
    return [line["drawn"].split(" + ")[:-1] for line in read_json_lines("x.npy.jsonl")]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [3, 4])
def test_typing_what_was_drawn_gives_the_same_pixels(channels, dtype):
    image = noise(40, 30, channels, dtype)
    chain = (
        f"rand-augment --ops 4 --fill red + trivial-augment --filter bilinear + {JITTER} + erase"
    )
    for result, text in draws(chain, image, 12):
        assert not re.search("augment|jitter", text)
        assert_same(apply(text, image), result)


def test_jitter_fills_its_intervals_in_every_order():
    steps = [re.findall(r"--(\w+) (\S+)", step) for [step] in drawn(JITTER, 1200)]
    assert len({tuple(name for name, _ in step) for step in steps}) == 24
    for name, interval in [
        ("brightness", (0.6, 1.4)),
        ("contrast", (0, 2.5)),
        ("saturation", (0.2, 0.9)),
        ("hue", (-0.1, 0.1)),
    ]:
        amounts = [float(dict(step)[name]) for step in steps]
        counts, _ = np.histogram(amounts, 4, interval)
        assert counts.sum() == 1200 and counts.min() > 240


def test_a_jitter_of_nothing_is_no_step():
    assert drawn("jitter --hue 0 --contrast 1,1", 2) == [[], []]


def test_erase_fills_one_rectangle_within_its_limits():
    for result, _ in draws(
        "erase --scale 0.1,0.2 --ratio 2,3 --fill 7", np.zeros((99, 99), "u1"), 30
    ):
        rows, columns = result.any(1).sum(), result.any(0).sum()
        assert (result == 7).sum() == rows * columns
        assert 0.09 < rows * columns / 99**2 < 0.21 and 1.9 < rows / columns < 3.15


def test_erase_leaves_an_image_that_no_rectangle_fits():
    assert drawn("erase", 5, (500, 1)) == [[]] * 5


def test_erasing_with_the_mean_gives_zeros():
    np.save("a.npy", noise(20, 20))
    mean = "0.485,0.456,0.406"
    chain = f"convert --depth f32 + erase --fill {mean} + tensorize --mean {mean} --std 0.2"
    run(*chain.split(), "a.npy", "-o", "x.npy")
    text = read_json_lines("x.npy.jsonl")[0]["drawn"]
    x, y, w, h = map(int, re.search(r"--box (\S+)", text)[1].split(","))
    assert not np.load("x.npy")[0, :, y : y + h, x : x + w].any()


def test_rand_augment_has_fourteen_equally_likely_operations():
    """At magnitude 30 of 30, each is at the limit that the manual gives."""
    counts = Counter(
        "".join(steps) for steps in drawn("rand-augment --ops 1 --magnitude 30", 2800, (40, 20))
    )
    shear = float(np.float32(0.3))
    moves = [
        move
        for sign in (1, -1)
        for move in [
            f"--matrix 1,{sign * shear},{sign * shear / 2},0,1,0",
            f"--matrix 1,0,0,{sign * shear},1,{sign * shear / 2}",
            f"--translate {sign * 18},0",
            f"--translate 0,{sign * 9}",
            f"--rotate {sign * 30}",
        ]
    ]
    names = ["brightness", "contrast", "saturation", "sharpness"]
    signed = [f"affine {move} --like pillow --filter nearest" for move in moves]
    signed += [f"adjust --{name} {factor}" for name in names for factor in ("1.9", "0.100000024")]
    others = [
        "",
        "lut --posterize 4",
        "lut --solarize 0%",
        "adjust --autocontrast",
        "equalize --like pillow",
    ]
    assert set(counts) == {*signed, *others}
    assert all(60 < counts[step] < 140 for step in signed)
    assert all(145 < counts[step] < 255 for step in others)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 9, 1), (9, 7, 4)])
def test_any_image_keeps_its_shape_and_range(shape, dtype):
    image = noise(*shape, dtype)
    for result, _ in draws(f"rand-augment --ops 9 + trivial-augment + {JITTER} + erase", image, 10):
        assert (result.shape, result.dtype) == (image.shape, image.dtype)
        assert 0 <= result.min() <= result.max() <= white(dtype)


@pytest.mark.parametrize("step", ["rand-augment --ops 0", "trivial-augment"])
def test_bands_are_refused_whatever_is_drawn(step):
    np.save("a.npy", noise(5, 5, 13))
    for seed in range(8):
        result = run(*step.split(), "a.npy", "--seed", seed, "-o", "b.npy", status=1)
        assert "13 bands" in result.stderr


@pytest.mark.parametrize("step", ["rand-augment --ops 3", "trivial-augment"])
def test_masks_and_boxes_follow_the_moves_alone(step):
    mask = np.zeros((90, 120), np.uint8)
    mask[30:60, 45:75] = 3
    save(Path("images/a.png"), noise(120, 90))
    save(Path("masks/a.png"), mask)
    write_coco(Path("a.json"), {"a.png": [{"bbox": [45, 30, 30, 30]}]}, size=(120, 90))
    outputs = "-o out/ --masks-out masks-out/ --annotations-out b.json --manifest m.jsonl"
    line = f"{step} + {JITTER} + erase images/ --masks masks/ --annotations a.json {outputs}"
    run(*line.split(), "--copies", 30, "--mask-fill", 0)
    objects = read_coco("b.json")
    for entry in read_json_lines("m.jsonl"):
        moves = [text for text in entry["drawn"].split(" + ") if text.startswith("affine")]
        moved = load(f"masks-out/{entry['output']}")
        assert_same(moved, apply(" + ".join(moves or ["convert"]), mask))
        if len(moves) < 2:
            rows, columns = np.nonzero(moved)
            [(x, y, w, h)] = [found["bbox"] for found in objects[entry["output"]]]
            corners = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
            assert np.allclose([x, y, x + w, y + h], corners, atol=1.5)


@pytest.mark.parametrize(
    "step, message",
    [
        ("jitter", "say what to vary"),
        ("jitter --hue -0.1", "must not be negative"),
        ("jitter --hue 0.6", "0.5"),
        ("jitter --contrast 2,1", "smaller number first"),
        ("erase --scale 0.5,2", "--scale"),
        ("erase --ratio 2,1", "smaller number first"),
        ("rand-augment --magnitude 31", "from 0 to 30"),
        ("rand-augment --bins 5", "from 0 to 4"),
        ("trivial-augment --ops 2", "--ops"),
    ],
)
def test_bad_options(step, message):
    assert message in run(*step.split(), "-f", "npy", status=2).stderr
