"""select passes over images by their size or emptiness, and bucket brings them to a few sizes."""

import math
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from image_files import need_format
from scenes import scene
from support import apply, assert_independent_of_cutting, assert_same, noise, read_json_lines, run
from trees import load, read_tar, save, visible

SIZES = {"a.png": (40, 20), "b.png": (19, 30), "c.png": (30, 61), "d.png": (20, 20)}


@pytest.fixture
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, size in SIZES.items():
        save(tmp_path / "in" / name, noise(*size))


@pytest.mark.parametrize(
    ("chain", "taken"),
    [
        ("select --min-side 20", "acd"),
        ("select --max-side 40", "abd"),
        ("select --max-aspect 2", "abd"),
        ("select --min-side 20 --max-aspect 1.5", "d"),
        ("resize --scale 2 + select --min-side 41", "c"),
        ("select --min-side 30 + crop --box 25,50,5,5", "c"),
        ("select --min-side 100", ""),
    ],
)
def test_passing_over_is_no_failure(chain, taken, images, tmp_path):
    result = run(*chain.split(), "in", "-o", "out/", "--strict", "--manifest", "m.jsonl")
    assert visible(tmp_path / "out") == [f"{letter}.png" for letter in taken]
    assert f"{4 - len(taken)} passed over, 0 failed" in result.stderr
    assert [line["status"] for line in read_json_lines("m.jsonl")] == [
        "ok" if name[0] in taken else "passed-over" for name in SIZES
    ]


def test_only_the_header_is_read_and_no_companion_is_asked_for(images, tmp_path):
    path = tmp_path / "in/b.png"
    path.write_bytes(path.read_bytes()[:-200])
    for stem in "acd":
        (tmp_path / f"in/{stem}.txt").write_text(stem)
    run(
        "select",
        "--min-side",
        20,
        "+",
        "pack",
        "--with",
        "txt",
        "in",
        "-o",
        "out/",
        "--manifest",
        "m",
    )
    assert read_json_lines("m")[1]["reason"] == "select: 19x30 is below --min-side"
    (shard,) = (tmp_path / "out").glob("*.tar")
    packed = [data for name, data in read_tar(shard.read_bytes()).items() if name.endswith("png")]
    assert packed == [(tmp_path / f"in/{stem}.png").read_bytes() for stem in "acd"]


def test_a_tensor_has_rows_only_for_the_taken(images):
    command = ["select", "--min-side", "20", "+", "crop", "--center", "16", "+", "tensorize", "in"]
    run(*command, "-o", "x.npy")
    assert [line.get("row") for line in read_json_lines("x.npy.jsonl")] == [0, None, 1, 2]
    assert "0 failed" in run(*command, "-o", "x.npy", "--resume").stderr
    for part in range(2):
        run(*command, "--part", f"{part}/2", "-o", "p.npy")
    run("merge", "p.part-00000-of-00002.npy", "p.part-00001-of-00002.npy", "-o", "m.npy")
    assert_same(np.load("m.npy"), np.load("x.npy"))
    run("untensorize", "m.npy", "-o", "back/")


def ragged_scene(empty, dtype):
    """Whole rows of tiles are empty at the top, within and at the end, and others in part."""
    pixels = np.maximum(noise(32, 56, 5), 1).astype(dtype)
    rows, columns = np.mgrid[:56, :32]
    has_data = (rows // 8 % 3 != 0) & (rows + 2 * columns > 36)
    pixels[~has_data] = empty
    pixels[::2, :, 1:] = empty
    return pixels, has_data


@pytest.mark.parametrize(
    ("declared", "empty", "dtype"),
    [(None, 0, np.uint8), (b"65535", 65535, np.uint16), (b"-9999", np.nan, np.float32)],
)
@pytest.mark.parametrize(
    "tiling",
    [
        "tile --size 8",
        "flip --horizontal + flip --horizontal + tile --size 8",
        "tile --size 16x8 + select --min-data 0.1 + tile --size 8",
    ],
)
def test_empty_tiles_are_left_out_with_their_masks(tiling, declared, empty, dtype, tmp_path):
    need_format("tiff")
    pixels, has_data = ragged_scene(empty, dtype)
    labels = save(tmp_path / "masks/a.png", noise(32, 56, 1))
    (tmp_path / "a.tif").write_bytes(scene(pixels, tags={42113: declared} if declared else {}))
    ending = "select --min-data 0.5 + tensorize --channels all --layout nhwc --divide 1"
    run(*f"{tiling} + {ending} a.tif --masks masks -o x.npy".split(), cwd=tmp_path)

    tiles = [np.s_[y : y + 8, x : x + 8] for y in range(0, 56, 8) for x in range(0, 32, 8)]
    taken = [tile for tile in tiles if has_data[tile].mean() >= 0.5]
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), [pixels[tile] for tile in taken])
    assert_same(np.load(tmp_path / "x.masks.npy"), np.stack([labels[tile] for tile in taken]))


@pytest.mark.parametrize("tiling", ["", "tile --size 8 + "])
def test_an_empty_image_is_passed_over_and_a_damaged_one_fails(tiling, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    half = np.pad(noise(64, 32), [(0, 32), (0, 0), (0, 0)])
    save(tmp_path / "in/black.png", np.zeros_like(half))
    save(tmp_path / "in/clear.png", noise(16, 16, 4) * np.uint8([1, 1, 1, 0]))
    save(tmp_path / "in/half.png", half)
    (tmp_path / "in/torn.png").write_bytes((tmp_path / "in/half.png").read_bytes()[:-30])
    run(*f"{tiling}select --min-data 0.4 in -o out/ --manifest m".split(), status=3)
    statuses = {line["name"]: line["status"] for line in read_json_lines("m")}
    assert list(statuses.values()) == ["passed-over", "passed-over", "ok", "failed"]
    assert len(visible(tmp_path / "out")) == (32 if tiling else 1)
    assert tiling or (tmp_path / "out/half.png").read_bytes() == Path("in/half.png").read_bytes()


def buckets(size, multiple):
    sides = range(multiple, size * size // multiple + 1, multiple)
    fitting = {(w, h) for w in sides for h in sides if w * h <= size * size}
    full = {(w, h) for w, h in fitting if not {(w + multiple, h), (w, h + multiple)} & fitting}
    return full | {max((w, h) for w, h in fitting if w == h)}


@pytest.mark.parametrize(("size", "multiple"), [(64, 8), (50, 16), (16, 16)])
def test_each_image_covers_its_nearest_bucket(size, multiple, tmp_path):
    rng = np.random.default_rng(size)
    shapes = [(31, 31), (300, 2), *(map(int, rng.integers(5, 150, 2)) for _ in range(30))]
    pixels = [save(tmp_path / f"in/{i}.png", noise(*shape)) for i, shape in enumerate(shapes)]
    run("bucket", "--size", size, "--multiple", multiple, "in", "-o", "out/", cwd=tmp_path)

    choices = buckets(size, multiple)
    for i, image in enumerate(map(Image.fromarray, pixels)):
        result = load(tmp_path / f"out/{i}.png")
        height, width = result.shape[:2]
        distances = {(w, h): abs(math.log(w / h * image.height / image.width)) for w, h in choices}
        assert distances[width, height] == pytest.approx(min(distances.values()))

        scale = max(width / image.width, height / image.height)
        cover = image.resize([round(round(side * scale, 9)) for side in image.size])
        x, y = (cover.width - width) // 2, (cover.height - height) // 2
        assert_same(result, np.asarray(cover)[y : y + height, x : x + width])


@pytest.mark.parametrize(
    ("aspect", "expected"), [((16, 9), (768, 1344)), ((2, 3), (1216, 832)), ((1, 1), (1024, 1024))]
)
def test_the_sizes_that_sdxl_was_trained_on(aspect, expected):
    assert apply("bucket --size 1024", noise(*aspect, 1)).shape == expected


def test_any_cutting():
    assert_independent_of_cutting("bucket --size 40 --multiple 8", noise(90, 53))


@pytest.mark.parametrize("step", ["select", "select --min-side 9 --max-side 8", "bucket --size 32"])
def test_wrong_uses(step, images):
    run(*step.split(), "in", "-o", "out/", status=2)


def test_select_alone_keeps_the_bytes(images, tmp_path):
    Image.fromarray(noise(50, 40)).save("in/e.JPEG", quality=50)
    originals = {name: (tmp_path / "in" / name).read_bytes() for name in ["c.png", "e.JPEG"]}
    select = ["select", "--min-side", 30, "in"]

    def written(folder):
        return {
            name: (tmp_path / folder / name).read_bytes() for name in visible(tmp_path / folder)
        }

    run(*select, "-o", "out/")
    assert written("out") == originals
    run(*select, "-o", "out.tar")
    with tarfile.open("out.tar") as archive:
        assert {member.name: archive.extractfile(member).read() for member in archive} == originals
    run(*select, "--in-place")
    assert written("in").items() >= originals.items()
    run(*select, "--quality", 95, "-o", "again/")
    assert written("again")["e.JPEG"] != originals["e.JPEG"]
