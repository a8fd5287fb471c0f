"""jitter, erase, rand-augment and trivial-augment against torchvision v2 on Pillow images."""

import itertools
import re
from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import chisquare, ks_2samp
from torchvision.transforms import v2

from support import apply, assert_same, data_folder, noise, read_json_lines, run

UNLIKELY = 1e-4
PROPERTIES = ["brightness", "contrast", "saturation", "hue"]


def photo(width, height, mode="RGB"):
    """Dull enough that autocontrast has work to do."""
    first = min(data_folder("kodak").glob("*.png"))
    return Image.open(first).resize((width, height)).convert(mode).point(lambda v: v * 0.9 + 9)


def draws(chain, image, copies, folder):
    """The pixels of each, as Pillow orders them, and what was drawn."""
    image.save(folder / "a.png")
    ending = f"tensorize --dtype u8 --layout nhwc --channels {len(image.mode)}"
    run(*f"{chain} + {ending} a.png --copies {copies} -o x.npy".split(), cwd=folder)
    texts = [line["drawn"] for line in read_json_lines(folder / "x.npy.jsonl")]
    return np.load(folder / "x.npy").reshape(copies, *np.shape(image)), texts


def outcomes(policy, image, bins):
    """Each operation with each magnitude and sign: its result, and its chance."""
    space = policy._AUGMENTATION_SPACE
    for name, (magnitudes_for, is_signed) in space.items():
        magnitudes = magnitudes_for(policy.num_magnitude_bins, image.height, image.width)
        chosen = [0.0] if magnitudes is None else [float(magnitudes[index]) for index in bins]
        chosen += [-magnitude for magnitude in chosen if is_signed]
        for magnitude in chosen:
            result = policy._apply_image_or_video_transform(
                image, name, magnitude, policy.interpolation, policy._fill
            )
            yield result, 1 / len(space) / len(chosen)


def assert_distributed_as(rows, texts, results):
    chances = Counter()
    for image, chance in results:
        chances[image.tobytes()] += chance
    assert {
        text for row, text in zip(rows, texts, strict=True) if row.tobytes() not in chances
    } == set()
    seen = Counter(row.tobytes() for row in rows)
    expected = [chance * len(rows) for chance in chances.values()]
    assert chisquare([seen[pixels] for pixels in chances], expected).pvalue > UNLIKELY


@pytest.mark.parametrize("size, mode", [((224, 224), "RGB"), ((331, 97), "RGB"), ((90, 331), "L")])
@pytest.mark.parametrize("magnitude, bins", [(9, 31), (0, 31), (15, 31), (24, 31), (10, 11)])
def test_each_operation_of_rand_augment(size, mode, magnitude, bins, tmp_path):
    image = photo(*size, mode)
    chain = f"rand-augment --ops 1 --magnitude {magnitude} --bins {bins} --fill 128"
    policy = v2.RandAugment(1, magnitude, bins, fill=128)
    assert_distributed_as(*draws(chain, image, 300, tmp_path), outcomes(policy, image, [magnitude]))


def test_rand_augment_as_it_comes(tmp_path):
    image, policy = photo(37, 29), v2.RandAugment()
    assert policy.num_ops == 2
    results = [
        (second, chance * next_chance)
        for first, chance in outcomes(policy, image, [policy.magnitude])
        for second, next_chance in outcomes(policy, first, [policy.magnitude])
    ]
    assert_distributed_as(*draws("rand-augment", image, 8000, tmp_path), results)


@pytest.mark.parametrize("size", [(48, 48), (61, 46)])
def test_trivial_augment(size, tmp_path):
    image, policy = photo(*size), v2.TrivialAugmentWide()
    results = outcomes(policy, image, range(policy.num_magnitude_bins))
    assert_distributed_as(*draws("trivial-augment", image, 8000, tmp_path), results)


@pytest.mark.parametrize("name", ["bilinear", "bicubic"])
def test_other_filters_are_within_a_level(name, tmp_path):
    image = photo(96, 64)
    policy = v2.RandAugment(interpolation=v2.InterpolationMode(name), fill=[9, 99, 199])
    theirs = np.int16([result for result, _ in outcomes(policy, image, [9])])
    chain = f"rand-augment --ops 1 --filter {name} --fill 9,99,199"
    for row in draws(chain, image, 200, tmp_path)[0]:
        assert any(error.max() <= 1 and error.mean() < 1e-3 for error in abs(theirs - row))


def jitter_params(text):
    amounts = {name: float(value) for name, value in re.findall(r"--(\w+) ([-\d.e]+) ", text)}
    order = [PROPERTIES.index(name) for name in amounts if name in PROPERTIES]
    return {"fn_idx": order, **{f"{name}_factor": amounts.get(name) for name in PROPERTIES}}


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_jitter_has_the_pixels_of_color_jitter(mode, tmp_path):
    image = photo(150, 100, mode)
    chain = "jitter --brightness 0.8 --contrast 0.8 --saturation 2 --hue 0.5"
    for row, text in zip(*draws(chain, image, 100, tmp_path), strict=True):
        assert_same(row, np.array(v2.ColorJitter().transform(image, jitter_params(text))))


def test_jitter_has_the_distribution_of_color_jitter(tmp_path):
    torch.manual_seed(0)
    transform = v2.ColorJitter(0.4, 1.5, (0.2, 0.9), 0.1)
    theirs = [transform.make_params([]) for _ in range(5000)]
    chain = "jitter --brightness 0.4 --contrast 1.5 --saturation 0.2,0.9 --hue 0.1"
    ours = [jitter_params(text) for text in draws(chain, photo(1, 1), 5000, tmp_path)[1]]
    for key in (f"{name}_factor" for name in PROPERTIES):
        assert ks_2samp([d[key] for d in ours], [d[key] for d in theirs]).pvalue > UNLIKELY
    orders = Counter(tuple(draw["fn_idx"]) for draw in ours)
    assert (
        chisquare([orders[order] for order in itertools.permutations(range(4))]).pvalue > UNLIKELY
    )


def test_the_hue_of_every_colour():
    colors = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3].copy()
    expected = v2.functional.adjust_hue(Image.fromarray(colors), -0.17)
    assert np.array_equal(apply("adjust --hue -0.17", colors), expected)


@pytest.mark.parametrize(
    "size, options", [((40, 30), {}), ((60, 6), {}), ((9, 9), {"scale": (0, 1), "ratio": (1, 4)})]
)
def test_erase(size, options, tmp_path):
    torch.manual_seed(0)
    image, transform = Image.fromarray(noise(*size, 1) | 1), v2.RandomErasing(1, **options)
    typed = "".join(f" --{name} {low},{high}" for name, (low, high) in options.items())

    def features(pixels):
        rows, columns = np.nonzero(pixels != np.array(image))
        assert not pixels[rows, columns].any()
        if not rows.size:
            return [-1] * 5
        return [rows[0], columns[0], rows[-1] - rows[0], columns[-1] - columns[0], rows.size]

    ours = np.array([features(row) for row in draws(f"erase{typed}", image, 3000, tmp_path)[0]])
    theirs = np.array([features(np.array(transform(image))) for _ in range(3000)])
    for own, other in zip(ours.T, theirs.T, strict=True):
        assert ks_2samp(own, other, method="asymp").pvalue > UNLIKELY
