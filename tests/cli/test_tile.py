"""tile, and through it an item with many results in every kind of output."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import (
    IMGPRE,
    IS_SANITIZED,
    apply,
    assert_same,
    noise,
    peak_megabytes,
    read_json_lines,
    run,
)
from trees import load, make_classes, read_tar, save, snapshot, visible

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def starts(side, size, overlap):
    return [*range(0, side - size, size - overlap), max(side - size, 0)]


def tiles_of(image, width, height, overlap=0):
    """The model: each tile's pixels by its corner, row by row."""
    return {
        (x, y): image[y : y + height, x : x + width]
        for y in starts(image.shape[0], height, overlap)
        for x in starts(image.shape[1], width, overlap)
    }


@pytest.mark.parametrize(
    ("size", "tile", "overlap"),
    [
        ((64, 48), (16, 16), 0),
        ((70, 50), (32, 20), 0),
        ((70, 50), (32, 20), 7),
        ((33, 33), (32, 32), 31),
        ((9, 7), (32, 32), 4),
        ((90, 7), (32, 32), 4),
        ((3, 2), (1, 1), 0),
    ],
)
def test_files_and_their_manifest(size, tile, overlap):
    image = save(Path("in/sub/a.v2.png"), noise(*size))
    line = f"tile --size {tile[0]}x{tile[1]} --overlap {overlap} in -o out/ --manifest m.jsonl"
    run(*line.split())

    expected = tiles_of(image, *tile, overlap)
    names = [f"sub/a.v2_x{x}_y{y}.png" for x, y in expected]
    assert visible(Path("out")) == sorted(names)
    lines = read_json_lines("m.jsonl")
    for ((x, y), pixels), name, entry in zip(expected.items(), names, lines, strict=True):
        assert_same(load(f"out/{name}"), pixels)
        assert (entry["name"], entry["output"]) == ("sub/a.v2.png", name)
        assert entry["suffix"] == f"_x{x}_y{y}"
        assert (entry["width"], entry["height"]) == size
        assert entry["transform"] == [[1, 0, -x], [0, 1, -y], [0, 0, 1]]


@pytest.mark.parametrize("before", ["convert", "gauss -s 2", "flip --vertical", "resize --scale 2"])
@pytest.mark.parametrize("after", ["convert", "median -k 5", "equalize", "crop --center 9"])
def test_later_steps_act_on_each_tile(before, after):
    image = save(Path("a.png"), noise(41, 37))
    expected = tiles_of(apply(before, image), 30, 24, 3)
    for jobs, rows in [(1, ""), (3, "2")]:
        line = f"{before} + tile --size 30x24 --overlap 3 + {after} a.png -j{jobs} --tar"
        members = read_tar(run(*line.split(), env={"IMGPRE_STRIP_ROWS": rows}).stdout)
        assert list(members) == [f"a_x{x}_y{y}.png" for x, y in expected]
        if jobs == 1:
            wanted = [apply(after, pixels) for pixels in expected.values()]
        for data, pixels in zip(members.values(), wanted, strict=True):
            assert_same(load(data), pixels)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_jpeg_is_cut_upright(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    save(Path("a.jpg"), noise(100, 60), exif=exif)
    run("tile", "--size", 40, "a.jpg", "-f", "png", "-o", "out/")
    upright = np.rot90(load("a.jpg"), -1 if orientation == 6 else 0)
    for (x, y), pixels in tiles_of(upright, 40, 40).items():
        assert_same(load(f"out/a_x{x}_y{y}.png"), pixels)


def test_tiles_of_tiles():
    image = save(Path("a.png"), noise(50, 30))
    members = read_tar(
        run(*shlex.split("tile --size 30 + flip --vertical + tile --size 16 a.png --tar")).stdout
    )
    expected = {
        f"a_x{x}_y{y}_x{u}_y{v}.png": pixels
        for (x, y), outer in tiles_of(image, 30, 30).items()
        for (u, v), pixels in tiles_of(outer[::-1], 16, 16).items()
    }
    assert list(members) == list(expected)
    for name, pixels in expected.items():
        assert_same(load(members[name]), pixels)


def all_tiles(images):
    return {
        f"{name[:-4]}_x{x}_y{y}.png": pixels
        for name, image in images.items()
        for (x, y), pixels in tiles_of(image, 8, 8).items()
    }


def test_each_tile_is_a_row_with_its_images_label():
    expected = all_tiles(make_classes(Path("in"), 5, (20, 9)))
    line = shlex.split("tile --size 8 + tensorize --dtype u8 --layout nhwc --labels dirs in")
    run(*line, "-o", "x.npy", "-j3")
    assert_same(np.load("x.npy"), np.stack(list(expected.values())))
    assert np.load("x.labels.npy").tolist() == [name.startswith("dog") for name in expected]
    assert [entry["row"] for entry in read_json_lines("x.npy.jsonl")] == list(range(30))
    assert "0 done, 5 skipped" in run(*line, "-o", "x.npy", "--resume").stderr

    for part in ["0/2", "1/2"]:
        run(*line, "--part", part, "-o", "y.npy")
    run("merge", *Path().glob("y.part-*"), "-o", "y.npy")
    for ending in [".npy", ".labels.npy", ".npy.jsonl", ".npy.json"]:
        assert Path(f"y{ending}").read_bytes() == Path(f"x{ending}").read_bytes()

    run("untensorize", "x.npy", "-o", "back/")
    for name, pixels in expected.items():
        assert_same(load(f"back/{name}"), pixels)


@pytest.mark.parametrize("lost", [0, 1, 4])
def test_each_tile_is_a_sample_of_a_shard(lost):
    expected = all_tiles(make_classes(Path("in"), 3, (20, 9)))
    line = shlex.split("tile --size 8 + pack --labels dirs --shard-items 4 in -o out/")
    run(*line)
    shards = sorted(Path("out").glob("*.tar"))
    index = json.loads(Path("out/shard.index.json").read_text())
    assert [shard["nsamples"] for shard in index["shardlist"]] == [4, 4, 4, 4, 2]
    assert index["count"] == len(expected)
    run("unpack", *shards, "-o", "back/")
    assert visible(Path("back")) == sorted(expected)
    for name, pixels in expected.items():
        assert_same(load(f"back/{name}"), pixels)

    whole = snapshot(Path("out"))
    shards[lost].unlink()
    run(*line, "--resume")
    assert snapshot(Path("out")) == whole


def test_resume_makes_the_image_of_a_lost_tile():
    make_classes(Path("in"), 3, (20, 9))
    line = shlex.split("tile --size 8 in -o out/")
    run(*line)
    whole = snapshot(Path("out"))
    Path("out/cat/02_x8_y1.png").unlink()
    assert "1 done, 2 skipped" in run(*line, "--resume").stderr
    assert snapshot(Path("out")) == whole


def test_stats_measures_the_tiles():
    image = save(Path("a.png"), noise(20, 9))
    stats = json.loads(run("tile", "--size", 8, "+", "stats", "--json", "a.png").stdout)
    tiles = np.stack(list(tiles_of(image, 8, 8).values())) / 255
    assert stats["count"] == 6
    np.testing.assert_allclose(stats["mean"], tiles.mean(axis=(0, 1, 2)), rtol=1e-12)


@pytest.mark.parametrize("lost_bytes", [3000, 6])
@pytest.mark.parametrize("ending", ["-o out/", "+ tensorize -o out/x.npy", "+ pack -o out/"])
def test_an_image_that_is_cut_short_gives_no_tile(ending, lost_bytes):
    save(Path("in/bad.png"), noise(64, 64))
    save(Path("in/good.png"), noise(16, 16))
    Path("in/bad.png").write_bytes(Path("in/bad.png").read_bytes()[: -12 - lost_bytes])
    run("tile", "--size", 16, "in", *ending.split(), "--manifest", "m.jsonl", status=3)
    assert [entry["status"] for entry in read_json_lines("m.jsonl")] == ["failed", "ok"]
    assert not any("bad" in name for name in snapshot(Path("out")))


def test_a_tile_never_replaces_an_original():
    save(Path("in/a.png"))
    original = save(Path("in/a_x0_y0.png"), seed=1)
    assert "would replace an input" in run("tile", "--size", 8, "in", "-o", "in/", status=2).stderr
    assert_same(load("in/a_x0_y0.png"), original)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("tile a.png -o out/", 2, "--size"),
        ("tile --size 8x4 --overlap 4 a.png -o out/", 2, "less than each side"),
        ("tile --size 8 a.png -o b.png", 2, "-o FOLDER/"),
        ("tile --size 8 a.png", 2, "--tar"),
        ("tile --size 8 a.png --in-place", 2, "-o FOLDER/"),
        ("tile --size 9 + " * 4 + "gray a.png -o out/", 2, "at most 3"),
        ("resize --size 1025 + tile --size 1 a.png -o out/", 1, "more than 1048576"),
        ("tile --size 10 + tensorize a.png big.png -o x.npy", 1, "pad --size"),
    ],
)
def test_refusals(line, status, message):
    save(Path("a.png"))
    save(Path("big.png"), noise(20, 20))
    assert message in run(*line.split(), status=status).stderr


def test_results_too_many_for_memory_wait_on_disk():
    image = save(Path("a.ppm"), noise(1500, 1400))
    run(*shlex.split("tile --size 500 + tensorize --layout nhwc --divide 1 a.ppm -o out/x.npy"))
    assert_same(
        np.load("out/x.npy"), np.stack(list(tiles_of(image, 500, 500).values())).astype("f")
    )
    assert len(snapshot(Path("out"))) == 3


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need their own memory")
@pytest.mark.parametrize("ending", ["-o out/", "+ tensorize --dtype u8 -o x.npy"])
def test_a_hundred_megapixels_are_cut_in_little_memory(ending):
    save(Path("small.png"), noise(500, 500))
    run("resize", "--size", 10000, "--filter", "nearest", "small.png", "-o", "large.jpg")
    assert peak_megabytes(IMGPRE, "-q", "tile", "--size", 512, "large.jpg", *ending.split()) < 100
    assert len(visible(Path("out")) if "out/" in ending else np.load("x.npy", "r")) == 400


def test_a_dry_run_names_no_file_that_would_not_be_made():
    save(Path("a.png"))
    assert b"a.png -> out/a*.png" in run("tile", "--size", "8", "-n", "a.png", "-o", "out/").stdout
