"""Under random chains, a drawn shape's pixels, mask, polygon, runs and box agree within a pixel."""

import numpy as np
import pytest
from PIL import Image

from annotation_files import decode_runs, encode_runs, mask_box, read_coco, write_coco
from support import run

SIDE = 96


def draw_shape(rng):
    """A U on the pixel grid, which cuts can break into pieces: its pixels, and its outline."""
    x0, x1, x2, x3 = 6 + np.cumsum(rng.integers(10, 22, 4))
    y0, y1, y2 = 4 + np.cumsum(rng.integers(12, 30, 3))
    pixels = np.zeros((SIDE, SIDE), bool)
    pixels[y0:y2, x0:x3] = True
    pixels[y0:y1, x1:x2] = False
    outline = [x0, y0, x1, y0, x1, y1, x2, y1, x2, y0, x3, y0, x3, y2, x0, y2]
    return pixels, [int(value) for value in outline]


def draw_chain(rng, is_straight):
    """At most two steps resample, the later by little: each moves a mask's edge half a pixel."""

    def between(low, high):
        return int(rng.integers(low, high))

    def exact_step():
        steps = [
            "flip --horizontal",
            "flip --vertical",
            "affine --rotate 90 --expand",
            f"crop --center {between(50, 90)}x{between(50, 90)}",
            f"crop --box={between(-9, 30)},{between(-9, 30)},{between(50, 99)},{between(50, 99)}",
            f"pad --size {between(90, 130)}",
        ]
        return rng.choice(steps)

    def resampling_step(largest):
        factor = rng.uniform(0.7, largest)
        steps = [f"resize --scale {factor}", f"affine --scale={-factor},0.9 --translate 3.3,-4"]
        if not is_straight:
            steps = [
                f"affine --rotate={between(-180, 180)} --scale {factor} --expand",
                f"affine --rotate={between(-60, 60)} --shear 0.1,0",
                f"affine --matrix=1,0.05,{rng.uniform(0, 2e-3)},0,1,{rng.uniform(0, 2e-3)},2,1,1",
            ]
        return rng.choice(steps)

    steps = [exact_step(), resampling_step(2), exact_step(), resampling_step(1.2), exact_step()]
    if rng.random() < 0.3:
        steps.insert(between(0, 5), "tile --size 90 --overlap 30")
    return " + ".join(steps)


def depth_inside(polygons, shape):
    """For each pixel's centre, how far inside the polygons it is; negative outside."""
    y, x = np.indices(shape) + 0.5
    distance, is_inside = np.full(shape, np.inf), np.zeros(shape, bool)
    for polygon in polygons:
        points = np.reshape(polygon, (-1, 2))
        for (ax, ay), (dx, dy) in zip(points, np.roll(points, 1, 0) - points, strict=True):
            along = np.clip(((x - ax) * dx + (y - ay) * dy) / max(dx * dx + dy * dy, 1e-12), 0, 1)
            distance = np.minimum(distance, np.hypot(x - ax - along * dx, y - ay - along * dy))
            if dy:
                is_inside ^= ((ay > y) != (ay + dy > y)) & (x < ax + (y - ay) / dy * dx)
    return np.where(is_inside, distance, -distance)


def corners(box):
    return np.array([box[0], box[1], box[0] + box[2], box[1] + box[3]])


def assert_agreement(records, pixels, mask, is_straight):
    outline, runs = (next((r for r in records if r["kind"] == kind), None) for kind in (0, 1))
    depth = depth_inside(outline["segmentation"] if outline else [], mask.shape)
    moved_runs = decode_runs(runs["segmentation"]) if runs else np.zeros_like(mask)
    for drawn in (pixels, mask, moved_runs):
        assert drawn[depth > 1].all() and not drawn[depth < -1].any()
    if not (depth > 1).any():
        return

    points = np.concatenate(outline["segmentation"]).reshape(-1, 2)
    box = corners(outline["bbox"])
    np.testing.assert_allclose(box, [*points.min(0), *points.max(0)], atol=1e-3)
    # Pixels cannot show a sharp tip or a sliver, so only a solid, straight shape fills its box.
    solid = corners(mask_box(depth > 1))
    if is_straight and np.abs(solid - box).max() <= 2:
        for drawn in (pixels, mask):
            np.testing.assert_allclose(corners(mask_box(drawn)), box, atol=1)
        np.testing.assert_allclose(corners(runs["bbox"]), box, atol=1)


def try_chain(seed, tmp_path):
    """True if some of the shape is left."""
    rng = np.random.default_rng(seed)
    shape, outline = draw_shape(rng)
    for folder in ("in", "masks"):
        (tmp_path / folder).mkdir(parents=True)
        Image.fromarray(np.uint8(shape) * (255 if folder == "in" else 1)).save(
            tmp_path / folder / "a.png"
        )
    box = [int(value) for value in mask_box(shape)]
    forms = enumerate([[outline], encode_runs(shape)])
    objects = [{"bbox": box, "segmentation": form, "kind": kind} for kind, form in forms]
    write_coco(tmp_path / "in.json", {"a.png": objects}, size=(SIDE, SIDE))

    is_straight = seed % 2 == 0
    job = f"{draw_chain(rng, is_straight)} in -o out/ --masks masks --masks-out new --min-visible 0"
    files = ["--annotations", "in.json", "--annotations-out", "out.json"]
    run(*job.split(), *files, cwd=tmp_path)
    results = read_coco(tmp_path / "out.json")
    for name, records in results.items():
        pixels, mask = (np.asarray(Image.open(tmp_path / out / name)) for out in ("out", "new"))
        assert_agreement(records, pixels > 127, mask == 1, is_straight)
    return any(results.values())


@pytest.mark.parametrize("first", range(0, 60, 10))
def test_pixels_mask_and_box_agree(first, tmp_path):
    assert sum(try_chain(seed, tmp_path / str(seed)) for seed in range(first, first + 10)) >= 8
