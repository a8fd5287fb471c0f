"""random-crop and crop --random against torchvision: the distribution, and each draw's pixels."""

import re

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import ks_2samp
from torchvision.io import decode_image
from torchvision.transforms import v2

from support import assert_same, data_folder, noise, read_json_lines, run

DRAWS = 5000


def box_of(line):
    return [int(number) for number in re.search(r"--box (\S+)", line["drawn"])[1].split(",")]


def our_boxes(step, size, folder):
    Image.fromarray(noise(*size, 1)).save(folder / "a.png")
    ending = f"+ crop --center 1 + tensorize a.png --copies {DRAWS} -o x.npy"
    run(*step.split(), *ending.split(), cwd=folder)
    return np.array([box_of(line) for line in read_json_lines(folder / "x.npy.jsonl")])


def assert_alike(ours, theirs):
    def features(boxes):
        x, y, w, h = np.array(boxes).T
        return [x, y, w, h, x + w, y + h, w * h, w / h, x - y]

    for own, other in zip(features(ours), features(theirs), strict=True):
        assert ks_2samp(own, other, method="asymp").pvalue > 1e-4


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((500, 375), {}),
        ((7, 5), {}),
        ((40, 400), {}),
        ((900, 100), {}),
        ((300, 300), {"scale": (0.5, 1.2), "ratio": (0.2, 3)}),
    ],
)
def test_random_crop_has_the_distribution_of_random_resized_crop(size, options, tmp_path):
    torch.manual_seed(0)
    transform, image = v2.RandomResizedCrop(4, **options), Image.new("L", size)
    draws = [transform.make_params([image]) for _ in range(DRAWS)]
    theirs = [[draw[key] for key in ("left", "top", "width", "height")] for draw in draws]
    typed = "".join(f" --{name} {low},{high}" for name, (low, high) in options.items())
    assert_alike(our_boxes(f"random-crop --size 4{typed}", size, tmp_path), theirs)


@pytest.mark.parametrize("size", [(20, 13), (5, 13), (5, 4)])
def test_crop_has_the_distribution_of_random_crop(size, tmp_path):
    torch.manual_seed(0)
    transform, image = v2.RandomCrop((8, 10), pad_if_needed=True), Image.new("L", size)
    draws = [transform.make_params([image]) for _ in range(DRAWS)]
    theirs = [[d["left"] - d["padding"][0], d["top"] - d["padding"][1], 10, 8] for d in draws]
    assert_alike(our_boxes("crop --random 10x8", size, tmp_path), theirs)


@pytest.mark.parametrize("like", ["pillow", "torchvision"])
@pytest.mark.parametrize("name", ["bilinear", "bicubic"])
def test_random_crop_has_the_pixels_of_resized_crop(like, name, tmp_path):
    photos = data_folder("photos")
    line = f"random-crop --size 224x160 --filter {name} --like {like} + tensorize --dtype u8"
    run(*line.split(), photos, "--sample", 16, "-o", tmp_path / "x.npy")
    lines = read_json_lines(tmp_path / "x.npy.jsonl")
    for row, entry in zip(np.load(tmp_path / "x.npy"), lines, strict=True):
        path = photos / entry["name"]
        image = Image.open(path).convert("RGB") if like == "pillow" else decode_image(path, "RGB")
        x, y, w, h = box_of(entry)
        crop = v2.functional.resized_crop(image, y, x, h, w, [160, 224], v2.InterpolationMode(name))
        assert_same(row, v2.functional.to_image(crop).numpy())
