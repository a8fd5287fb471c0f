"""What the commands do with GIF, HEIC and JPEG XL, which imgpre reads and does not write."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gif_files import COLORS, frame, gif
from heif_files import CODED, plain, scene
from image_files import need_library, saved
from support import assert_same, read_json_lines, run

INDICES = scene(1) // 2
FILES = {
    "a.gif": gif(72, 64, frame(INDICES)),
    "b.HEIC": plain("heic"),
    "c.jxl": (CODED / "rgb8.jxl").read_bytes(),
    "d.avif": plain("avif"),
}
PIXELS = np.stack([COLORS[INDICES], scene(), scene(), scene()])
TO_TENSOR = ["tensorize", "--dtype", "u8", "--layout", "nhwc", "-o", "out.npy"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for library in ["giflib", "libheif", "libjxl", "libavif"]:
        need_library(library)
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, data in FILES.items():
        Path("in", name).write_bytes(data)


def visible(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def test_folders_archives_and_streams_give_the_same_rows():
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, data in FILES.items():
            archive.writestr(name, data)
    for source in ["in", "in.zip"]:
        run(*TO_TENSOR, source, "-j", 3)
        assert_same(np.load("out.npy"), PIXELS)
    run(*TO_TENSOR, stdin=b"".join(FILES[name] for name in ["a.gif", "b.HEIC", "d.avif"]) * 2)
    assert_same(np.load("out.npy"), PIXELS[[0, 1, 3] * 2])


def test_damaged_files_are_named_and_left_out():
    for name, data in FILES.items():
        Path("in", f"cut-{name}").write_bytes(data[: len(data) // 2])
    messages = run(*TO_TENSOR, "in", status=3).stderr
    assert all(f"cut-{name}: the file is cut short" in messages for name in FILES)
    assert_same(np.load("out.npy"), PIXELS)
    printed = run("check", "--print", "bad", "in", status=3).stdout.decode().split()
    assert printed == [f"in/cut-{name}" for name in FILES]


def test_their_results_are_png():
    assert "b.png" in run("flip", "--vertical", "in", "-o", "out/", "--dry-run").stdout.decode()
    result = run("flip", "--vertical", "in", "-o", "out/", "--manifest", "items.jsonl")
    assert result.stderr.count("their results are PNG") == 1
    names = ["a.png", "b.png", "c.png", "d.avif"]
    assert visible("out") == [line["output"] for line in read_json_lines("items.jsonl")] == names
    for name, pixels in zip(names[:3], PIXELS[:3], strict=True):
        assert_same(np.array(Image.open(f"out/{name}", formats=["PNG"])), pixels[::-1])
    assert "4 skipped" in run("flip", "--vertical", "in", "-o", "out/", "--resume").stderr


def test_an_outputs_bytes_suit_its_name():
    Path("in/e.jpg").write_bytes(FILES["b.HEIC"])
    run("gray", "in", "-o", "out/")
    assert Image.open("out/e.jpg").format == "JPEG"


def test_a_file_that_is_only_named_like_them_keeps_its_name_and_format():
    Path("crawl").mkdir()
    Path("crawl/e.gif").write_bytes(saved(scene(), "JPEG"))
    Path("crawl/e.png").write_bytes(saved(scene(), "PNG"))
    assert "warning" not in run("gray", "crawl", "-o", "out/").stderr
    assert visible("out") == ["e.gif", "e.png"] and Image.open("out/e.gif").format == "JPEG"
    assert "2 skipped" in run("gray", "crawl", "-o", "out/", "--resume").stderr
    run("gray", "+", "pack", "crawl/e.gif", "-o", "gray.tar")
    with tarfile.open("gray.tar") as shard:
        assert any(name.endswith(".jpg") for name in shard.getnames())


def test_files_that_are_only_selected_keep_their_names():
    run("select", "--min-side", 1, "in", "-o", "out/")
    assert {name: Path("out", name).read_bytes() for name in visible("out")} == FILES
    run("select", "--min-side", 1, "in", "-o", "out.tar")
    with tarfile.open("out.tar") as archive:
        assert archive.getnames() == list(FILES)


def test_a_name_that_is_taken_fails_only_its_item():
    Path("in/a.heic").write_bytes(FILES["b.HEIC"])
    Path("in/a.png").write_bytes(saved(255 - scene(), "PNG"))
    messages = run("convert", "in", "-o", "out/", status=3).stderr
    assert messages.count("out/a.png is another image's result") == 2
    assert_same(np.array(Image.open("out/a.png")), 255 - scene())


@pytest.mark.parametrize("extension", ["gif", "heic", "jxl"])
def test_they_are_not_written(extension):
    assert "does not write" in run("gray", "in", "-o", "out/", "-f", extension, status=2).stderr
    assert "does not write" in run("gray", "in/a.gif", "-o", f"b.{extension}", status=2).stderr


def test_in_place_leaves_them_alone():
    assert run("gray", "in", "--in-place", status=3).stderr.count("would lose its format") == 3
    assert all(
        Path("in", name).read_bytes() == FILES[name] for name in ["a.gif", "b.HEIC", "c.jxl"]
    )


def test_shards():
    def images(path):
        with tarfile.open(path) as shard:
            return [name.split(".")[1] for name in shard.getnames() if not name.endswith(".json")]

    assert "few loaders" in run("pack", "in", "-o", "copies.tar").stderr
    assert images("copies.tar") == ["gif", "heic", "jxl", "avif"]
    run(*TO_TENSOR, "copies.tar")
    assert_same(np.load("out.npy"), PIXELS)
    run("unpack", "copies.tar", "-o", "back/")
    assert Path("back/b.HEIC").read_bytes() == FILES["b.HEIC"]

    run("gray", "+", "pack", "in", "-o", "gray.tar")
    assert images("gray.tar") == ["png", "png", "png", "avif"]


def test_info_names_the_formats():
    described = json.loads(run("info", "--json", "in").stdout)
    assert [each["format"] for each in described] == ["gif", "heic", "jxl", "avif"]
