"""Masks and recorded transforms stay aligned with the image through every geometric step."""

import numpy as np
import pytest
from PIL import Image

from support import apply, assert_same, noise, read_json_lines, run

WIDTH, HEIGHT = 61, 47

CHAINS = [
    "resize --size 26x20 --filter bilinear",
    "resize --size 100x71 --filter bilinear --like opencv",
    "resize --short 20 --filter bilinear --like opencv",
    "crop --center 20x31 + pad --size 40",
    "flip --horizontal",
    "flip --vertical",
    "affine --rotate 90 --expand",
    "affine --rotate -90 --expand",
    "affine --rotate 25 --scale 1.3 --expand",
    "affine --matrix 1,0.1,0.003,0,1,0.002,2,1,1",
    "resize --scale 2 --filter bilinear + flip --vertical + crop --box 9,5,70,60",
]


def coordinates():
    """Each pixel holds its own x and y, which a linear filter keeps, and a 1 that no fill has."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    return np.dstack([columns, rows, np.ones_like(rows)]).astype(np.float32)


def clear_of_edges(sampled):
    x, y, cover = np.moveaxis(sampled, 2, 0)
    inside = (cover > 0.9999) & (x > 3) & (y > 3) & (x < WIDTH - 4) & (y < HEIGHT - 4)
    assert inside.sum() > 100
    return inside


@pytest.mark.parametrize("chain", CHAINS)
def test_a_mask_takes_the_pixel_nearest_to_the_images_sample(chain):
    sampled = apply(chain, coordinates())
    inside = clear_of_edges(sampled)
    for axis in (0, 1):
        labels = apply(chain, coordinates()[..., axis].astype(np.uint8), "--mask")
        # A widened kernel's centre of mass lies slightly off its centre.
        assert abs(labels - sampled[..., axis])[inside].max() <= 0.56


@pytest.mark.parametrize("chain", CHAINS)
def test_the_manifests_transform_leads_to_the_same_pixels(chain, tmp_path):
    source, result, manifest = (tmp_path / name for name in ("in.npy", "out.npy", "log.jsonl"))
    np.save(source, coordinates())
    run(*chain.split(), source, "-o", result, "--manifest", manifest)
    sampled = np.load(result)
    inside = clear_of_edges(sampled)
    transform = np.reshape(read_json_lines(manifest)[0]["transform"], (-1, 3))
    transform = np.vstack([transform, [0, 0, 1]])[:3]
    x, y, w = transform @ (sampled[inside] + [0.5, 0.5, 0]).T
    assert abs(np.array([y / w, x / w]) - 0.5 - np.nonzero(inside)).max() < 0.06


@pytest.mark.parametrize("like", ["pillow", "opencv"])
def test_a_mask_follows_a_nearest_image_exactly(like):
    chain, labels = f"resize --size 26x70 --filter nearest --like {like}", noise(WIDTH, HEIGHT, 1)
    assert_same(apply(chain, labels, "--mask"), apply(chain, labels))


@pytest.mark.parametrize(
    ("chain", "fills"),
    [
        ("resize --size 90x20 --filter lanczos", False),
        ("resize --scale 0.5 --filter box --like opencv", False),
        ("crop --center 80", True),
        ("pad --multiple 32 --fill 114", True),
        ("affine --rotate 30 --filter bicubic --fill 9", True),
        ("affine --rotate 30 --border reflect", False),
    ],
)
@pytest.mark.parametrize(("options", "fill"), [((), 255), (("--mask-fill", 200), 200)])
def test_a_mask_gains_no_class_but_its_fill(chain, fills, options, fill):
    labels = np.uint8([3, 40, 77])[noise(WIDTH, HEIGHT, 1) % 3]
    classes = np.unique(apply(chain, labels, "--mask", *options)).tolist()
    assert classes == [3, 40, 77] + [fill] * fills


@pytest.mark.parametrize("chain", ["pad --size 12", "crop --center 12", "affine --rotate 45"])
def test_a_short_palette_grows_to_cover_the_fill(chain, tmp_path):
    colours = [0, 0, 0, 200, 10, 10, 10, 200, 10]
    mask = Image.new("P", (9, 9), 2)
    mask.putpalette(colours)
    mask.save(tmp_path / "in.png")
    run(*chain.split(), "--mask", tmp_path / "in.png", "-o", tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as result:
        assert np.unique(result).tolist() == [2, 255]
        assert result.getpalette()[: len(colours)] == colours
    written = (tmp_path / "out.png").read_bytes()
    assert (3 * 256).to_bytes(4, "big") + b"PLTE" in written
