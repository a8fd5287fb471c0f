"""tensorize's padding, patches, tiles and i8, against plain NumPy."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

from support import apply, decode, noise, run
from tensor_files import load_safetensors
from trees import save, snapshot

SCALING = "--mean 0.4,0.5,0.6 --std 0.2,0.3,0.5"
MEAN, STD = np.float32([0.4, 0.5, 0.6]), np.float32([0.2, 0.3, 0.5])


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_images(*sizes, dtype=np.uint8):
    images = [noise(*size, dtype=dtype, seed=i) for i, size in enumerate(sizes)]
    Path("in").mkdir()
    for i, image in enumerate(images):
        np.save("image.npy", image)
        run("convert", "image.npy", "-o", f"in/{i}.png")
    return images


def scaled(image):
    """H x W x C."""
    return (np.float32(image) / np.float32(np.iinfo(image.dtype).max) - MEAN) / STD


def tensors(chain, **options):
    run(*chain.split(), "in", "-o", "x.safetensors", **options)
    return load_safetensors("x.safetensors")


def cut(image, width, height):
    """Row by row, each H x W x C."""
    return [
        image[y : y + height, x : x + width]
        for y in range(0, image.shape[0], height)
        for x in range(0, image.shape[1], width)
    ]


def planar(pictures):
    return np.moveaxis(np.asarray(pictures), -1, -3)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize("option", ["--pad-to 24x16", "--pad-multiple 8 --pad-center"])
def test_padding_follows_the_scaling_and_has_its_mask(option, layout, depth):
    images = make_images((17, 9), (24, 16), (23, 14), dtype=depth)
    arrays = "pixel_mask,original_sizes,image_sizes"
    got = tensors(f"tensorize {SCALING} {option} --layout {layout} --arrays {arrays}")

    expected, mask = np.zeros((3, 16, 24, 3), np.float32), np.zeros((3, 16, 24), np.int64)
    lines = Path("x.safetensors.jsonl").read_text().splitlines()
    for i, image in enumerate(images):
        height, width = image.shape[:2]
        top, left = ((16 - height) // 2, (24 - width) // 2) if "center" in option else (0, 0)
        expected[i, top : top + height, left : left + width] = scaled(image)
        mask[i, top : top + height, left : left + width] = 1
        assert json.loads(lines[i])["transform"] == [[1, 0, left], [0, 1, top], [0, 0, 1]]
    assert np.array_equal(got["images"], planar(expected) if layout == "nchw" else expected)
    assert np.array_equal(got["pixel_mask"], mask)
    assert got["original_sizes"].tolist() == got["image_sizes"].tolist()
    assert got["image_sizes"].tolist() == [[9, 17], [16, 24], [14, 23]]


def test_boxes_follow_the_padding():
    make_images((20, 10))
    Path("boxes").mkdir()
    Path("boxes/0.txt").write_text("3 0.75 0.5 0.5 1\n")
    got = tensors("tensorize --pad-to 40x30 --pad-center --annotations boxes")
    assert got["boxes"].tolist() == [[20, 10, 30, 20]]


def test_a_mask_is_padded_with_its_fill_and_never_cut():
    labels = noise(6, 4, 1)
    save(Path("in/0.png"), labels)
    got = tensors("tensorize --mask --mask-fill 7 --pad-to 8x5 --arrays pixel_mask")
    assert got.keys() == {"images"}
    assert np.array_equal(got["images"][0, 0], np.pad(labels, [(0, 1), (0, 2)], constant_values=7))
    assert np.array_equal(tensors("tensorize --mask --patch 2 --slots 9")["images"][0, 0], labels)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("strip_rows", ["0", "1", "5"])
def test_patches_are_joined_end_to_end(strip_rows, depth):
    images = make_images((18, 12), (6, 24), dtype=depth)
    options = "--patch 3 --patch-merge 2 --patch-frames 2 --dtype f16 --arrays image_grid_thw"
    got = tensors(f"tensorize {SCALING} {options}", env={"IMGPRE_STRIP_ROWS": strip_rows})

    blocks = [block for image in images for block in cut(scaled(image), 6, 6)]
    patches = planar([patch for block in blocks for patch in cut(block, 3, 3)])
    expected = np.stack([patches, patches], axis=2).reshape(len(patches), -1)
    assert np.array_equal(got["images"], np.float16(expected))
    assert got["image_grid_thw"].tolist() == [[1, 4, 6], [1, 8, 2]]


def test_slots_that_are_left_hold_zeros():
    (image,) = make_images((6, 4))
    arrays = "pixel_attention_mask:i32,image_position_ids"
    got = tensors(f"tensorize {SCALING} --patch 2 --slots 7 --layout nhwc --arrays {arrays}")
    assert np.array_equal(got["images"][0, :6], np.reshape(cut(scaled(image), 2, 2), (6, 12)))
    assert not got["images"][0, 6].any()
    assert got["pixel_attention_mask"].tolist() == [[1] * 6 + [0]]
    assert got["pixel_attention_mask"].dtype == np.int32
    places = [[x, y] for y in range(2) for x in range(3)]
    assert got["image_position_ids"].tolist() == [[*places, [-1, -1]]]


def tiles_of(image):
    """As TILED cuts them."""
    canvas = np.pad(image, [(0, -image.shape[0] % 8), (0, -image.shape[1] % 10), (0, 0)])
    tiles = cut(canvas, 10, 8)
    thumbnail = [apply("resize --size 10x8", image)] if len(tiles) > 1 else []
    return planar([scaled(tile) for tile in tiles + thumbnail])


TILED = f"grid --tile 10x8 --thumbnail last + tensorize {SCALING}"
TILED_SIZES = [(15, 8), (7, 5), (30, 17), (10, 9), (9, 3)]


def test_tiles_are_joined_end_to_end():
    expected = [tiles_of(image) for image in make_images(*TILED_SIZES)]
    got = tensors(f"{TILED} --arrays num_patches")
    assert np.array_equal(got["images"], np.concatenate(expected))
    assert got["num_patches"].tolist() == [3, 1, 10, 3, 1]


def test_nested_tiles_are_padded_to_the_longest():
    images = make_images(*TILED_SIZES)
    got = tensors(f"{TILED} --nest 1 --arrays pixel_attention_mask")
    assert got["images"].shape == (5, 10, 3, 8, 10)
    for image, row, mask in zip(images, got["images"], got["pixel_attention_mask"], strict=True):
        tiles = tiles_of(image)
        assert np.array_equal(row[: len(tiles)], tiles)
        assert mask[: len(tiles)].all()
        assert not row[len(tiles) :].any()
        assert not mask[len(tiles) :].any()


@pytest.mark.parametrize("name", ["x.npy", "x.raw", "x.safetensors"])
@pytest.mark.parametrize(
    "chain",
    [
        f"{TILED} --nest 1 --arrays pixel_attention_mask,rows",
        "resize --multiple 3 + tensorize --patch 3 --dtype u8 --arrays image_grid_thw",
        "tensorize --pad-to 31x17 --dtype i8 --quant-scale 0.01 --arrays pixel_mask:i32",
    ],
)
def test_parts_merge_into_the_single_run_which_resumes(chain, name):
    make_images(*TILED_SIZES)
    run(*chain.split(), "in", "-j3", "-o", f"single/{name}")
    for index in range(7):
        run(*chain.split(), "in", "--part", f"{index}/7", "-o", f"parts/{name}")
    run("merge", *Path("parts").iterdir(), "-o", f"merged/{name}")
    assert snapshot(Path("merged")) == snapshot(Path("single"))
    assert "5 skipped" in run(*chain.split(), "in", "--resume", "-o", f"single/{name}").stderr
    assert json.loads(run("info", "--json", f"single/{name}").stdout)[0]["results"] == 5
    run("compare", f"single/{name}", f"merged/{name}")


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_i8_rounds_and_saturates_and_pads_with_its_zero_point(depth):
    (image,) = make_images((30, 20), dtype=depth)
    got = tensors(f"tensorize {SCALING} --dtype i8 --quant-scale 0.02 --zero-point -14 --pad-to 32")
    levels = np.rint(np.pad(scaled(image), [(0, 12), (0, 2), (0, 0)]) / np.float32(0.02)) - 14
    assert levels.max() > 127
    assert np.array_equal(got["images"], planar([np.int8(np.clip(levels, -128, 127))]))


def test_untensorize_undoes_i8():
    (image,) = make_images((30, 20))
    tensors(f"tensorize --dtype i8 --quant-scale {1 / 255} --zero-point -128")
    run("untensorize", "x.safetensors", "-o", "out/")
    assert np.array_equal(decode("out/0.png"), image)


def test_untensorize_gives_tiles_and_says_why_not_patches():
    (image,) = make_images((20, 8))
    tensors(f"{TILED} --nest 1")
    run("untensorize", "x.safetensors", "-o", "out/")
    assert np.array_equal(decode("out/x-00001.png"), image[:, 10:])

    run("tensorize", "--patch", "4", "in", "-f", "safetensors", "-o", "folder/")
    assert (
        "holds patches" in run("untensorize", "folder/0.safetensors", "-o", "o/", status=1).stderr
    )


def test_a_stream_says_what_it_has_no_place_for():
    make_images((4, 4))
    result = run("tensorize", "--patch", "2", "--arrays", "spatial_shapes", "in", "-o", "-")
    assert np.load(io.BytesIO(result.stdout)).shape == (4, 12)
    assert "no place for the --arrays" in result.stderr


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("tensorize --pad-to 8x9", "9x9 by now, which does not fit --pad-to 8x9"),
        ("tensorize --patch 3 --patch-merge 2", "resize --multiple 6"),
        ("tensorize --patch 3 --slots 8", "its 9 patches do not fit --slots 8"),
        ("grid --tile 5 --thumbnail first + tensorize --slots 4", "its 5 tiles do not fit"),
        ("tensorize --patch 9 --slots 1000000 --max-pixels 1M", "--max-pixels"),
    ],
)
def test_an_image_that_does_not_fit_fails(chain, message):
    make_images((9, 9))
    assert message in run(*chain.split(), "in", "-o", "x.npy", status=1).stderr


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("tensorize --dtype i8", "needs the --quant-scale"),
        ("tensorize --zero-point 3", "--zero-point needs --dtype i8"),
        ("tensorize --pad-center", "needs --pad-to"),
        ("tensorize --patch 2 --pad-to 8", "--pad-to does not go with patches"),
        ("tensorize --pad-to 8 --group-norm 1", "does not go with padding"),
        ("tensorize --slots 4", "--slots needs --patch"),
        ("tensorize --patch-merge 2", "needs --patch"),
        ("tensorize --arrays pixel_masks", "did you mean 'pixel_mask'"),
        ("tensorize --arrays rows,rows", "named twice"),
        ("tensorize --arrays rows:u8", "i64|i32|f32"),
        ("grid --tile 4 + tensorize --patch 2", "--patch does not go with tiles"),
        ("grid --tile 4 --max-tiles 4", "needs a --rule"),
        ("grid --tile 4 --rule llava", "needs --max-tiles or --canvases"),
        ("grid --tile 4 --rule llava --canvases 4x8,", "is not a size"),
        ("grid --tile 4 --rule internvl --min-tiles 3 --max-tiles 2", "--min-tiles needs"),
    ],
)
def test_options_that_clash(chain, message):
    assert message in run(*chain.split(), "--dry-run", status=2).stderr
