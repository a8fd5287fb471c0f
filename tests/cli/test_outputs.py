"""Where results go, and what protects the files that are already there."""

import io
import json
import os
import shutil
import stat
import subprocess

import numpy as np
import pytest
from PIL import Image

from support import assert_same, noise, npy_bytes, read_json_lines, run
from trees import load, make_classes, save, snapshot, visible


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_classes(tmp_path / "in")


def test_a_folder_keeps_names_and_formats_unless_told(tmp_path):
    save(tmp_path / "mixed/a.v2.JPG")
    save(tmp_path / "mixed/really_png.jpg", format="PNG")
    run("gray", "mixed", "-o", "new/kept/")
    run("gray", "mixed", "-f", "bmp", "-o", "changed/")

    formats = {n: Image.open(f"new/kept/{n}").format for n in visible(tmp_path / "new/kept")}
    assert formats == {"a.v2.JPG": "JPEG", "really_png.jpg": "PNG"}
    assert visible(tmp_path / "changed") == ["a.v2.bmp", "really_png.bmp"]


def test_standard_output_is_png_or_for_floats_npy():
    assert run("convert", "in/cat/00.png").stdout.startswith(b"\x89PNG")
    floats = noise(3, 2, dtype=np.float32)
    assert_same(np.load(io.BytesIO(run("convert", stdin=npy_bytes(floats)).stdout)), floats)


def test_a_fifo_is_written_directly_and_a_link_is_kept(images):
    os.mkfifo("fifo.png")
    with subprocess.Popen(["cat", "fifo.png"], stdout=subprocess.PIPE) as reader:
        run("convert", "in/cat/00.png", "-o", "fifo.png")
        assert_same(load(reader.stdout.read()), images["cat/00.png"])
    assert stat.S_ISFIFO(os.stat("fifo.png").st_mode)

    shutil.copy("in/dog/01.png", "target.png")
    os.symlink("target.png", "link.png")
    run("convert", "in/cat/00.png", "-o", "link.png")
    assert os.path.islink("link.png")
    assert_same(load("target.png"), images["cat/00.png"])


def test_a_collision_stops_the_run_before_anything_is_written(tmp_path):
    save(tmp_path / "in/dog/05.jpg")
    message = run("gray", "in", "-f", "png", "-o", "out/", "--sample", 1, status=2).stderr
    assert "in/dog/05.jpg and in/dog/05.png" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "line",
    [
        "gray in -o in/",
        "gray in -o alias/",
        "gray in/cat/00.png -o hard.png",
        "gray in/cat/00.png -o in/../in/cat/00.png",
        "gray -T list.txt -o out/ --manifest list.txt",
        "flatfield --flat flat.png in/cat/00.png -o flat.png",
        "tensorize in --labels x.npy.jsonl -o x.npy",
        "tensorize in --labels dirs --classes y.npy.json -o y.npy",
        "gray in --preview in/dog/01.png",
    ],
)
def test_an_input_is_never_replaced(line, tmp_path, images):
    os.symlink("in", "alias")
    os.link("in/cat/00.png", "hard.png")
    save(tmp_path / "flat.png")
    (tmp_path / "list.txt").write_text("in/cat/00.png\n")
    (tmp_path / "x.npy.jsonl").write_text("".join(f"{name},{name[:3]}\n" for name in images))
    run("tensorize", "in", "--labels", "dirs", "-o", "y.npy")

    before = snapshot(tmp_path)
    assert "would replace an input" in run(*line.split(), status=2).stderr
    assert snapshot(tmp_path) == before


def test_in_place_keeps_permissions_and_spares_what_it_cannot_change(tmp_path, images):
    os.chmod("in/cat/00.png", 0o640)
    frames = [Image.fromarray(noise(4, 4, seed=seed)) for seed in range(2)]
    frames[0].save("in/moving.png", save_all=True, append_images=frames[1:])
    (tmp_path / "in/cut.png").write_bytes((tmp_path / "in/dog/01.png").read_bytes()[:-30])
    before = snapshot(tmp_path / "in")

    assert "frames" in run("flip", "--vertical", "--in-place", "in", status=3).stderr
    after = snapshot(tmp_path / "in")
    assert after.keys() == before.keys()
    assert all(after[name] == before[name] for name in ["moving.png", "cut.png"])
    for name, pixels in images.items():
        assert_same(load(after[name]), pixels[::-1])
    assert stat.S_IMODE(os.stat("in/cat/00.png").st_mode) == 0o640


def test_in_place_never_changes_one_file_twice(tmp_path):
    os.symlink("00.png", "in/cat/again.png")
    before = snapshot(tmp_path)
    assert "list each file once" in run("flip", "--vertical", "--in-place", "in", status=2).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("jobs", [1, 4])
def test_strict_stops_at_the_first_bad_item(jobs, tmp_path):
    (tmp_path / "in/cat/02.png").write_bytes(b"<html>")
    result = run("gray", "--strict", "-j", jobs, "in", "-o", "out/", status=1)
    assert "imgpre: cat/02.png: " in result.stderr
    assert list(snapshot(tmp_path / "out")) == [".imgpre.json", ".imgpre.record", "cat/00.png"]


def test_a_dry_run_prints_the_plan_and_writes_nothing(tmp_path):
    before = snapshot(tmp_path)
    result = run("gauss", "-s2.0", "-n", "in/cat", "-f", "jpg", "-o", "out/", "--manifest", "m")
    assert result.stdout.decode().splitlines() == [
        "gauss --sigma 2",
        *(f"{n}.png -> out/{n}.jpg" for n in ["00", "02", "04"]),
    ]
    assert snapshot(tmp_path) == before


def test_the_manifest_maps_source_coordinates_to_the_output(tmp_path):
    dot = np.zeros((60, 80), np.uint8)
    dot[20:24, 30:34] = 255
    save(tmp_path / "dot.png", dot)
    chain = "resize --scale 2 + crop --center 120x100 + flip --horizontal + affine --rotate 20"
    run(*chain.split(), "dot.png", "-o", "out.png", "--manifest", "m.jsonl")

    (line,) = read_json_lines("m.jsonl")
    assert (line["width"], line["height"], line["output"]) == (80, 60, "out.png")
    weights = load("out.png")
    centre = [np.average(axis + 0.5, weights=weights) for axis in np.indices(weights.shape)[::-1]]
    np.testing.assert_allclose(np.array(line["transform"]) @ [32, 22, 1], [*centre, 1], atol=0.05)


@pytest.mark.parametrize(
    ("chain", "word"), [("convert --depth 16", "narrows"), ("threshold", "smears")]
)
def test_a_lossy_choice_draws_one_warning(chain, word):
    assert run(*chain.split(), "in", "-f", "jpg", "-o", "out/").stderr.count(word) == 1
    assert word not in run(*chain.split(), "in", "-o", "out/").stderr


def test_resume_makes_only_what_is_missing(tmp_path):
    command = ["gray", "in", "-o", "out/", "--manifest", "out/m.jsonl"]
    run(*command)
    whole = snapshot(tmp_path / "out")
    os.remove("out/dog/03.png")
    os.truncate("out/dog/05.png", 0)

    assert "2 done, 4 skipped, 0 failed" in run(*command, "--resume").stderr
    assert snapshot(tmp_path / "out") == whole
    assert json.loads(whole[".imgpre.json"])["recipe"].startswith("gray")


@pytest.mark.parametrize("output", ["out/", "x.npy"])
def test_resume_refuses_another_recipe_or_a_changed_file(output, tmp_path):
    ending = ["in", "-o", output] if output == "out/" else ["+", "tensorize", "in", "-o", output]
    (tmp_path / "curve.txt").write_text("0\n255\n")
    run("lut", "--table", "curve.txt", *ending)
    assert "6 skipped" in run("lut", "--table=curve.txt", *ending, "--resume", "-j3").stderr

    (tmp_path / "curve.txt").write_text("255\n0\n")
    before = snapshot(tmp_path)
    assert "another recipe" in run("gray", *ending, "--resume", status=2).stderr
    assert "has changed" in run("lut", "--table", "curve.txt", *ending, "--resume", status=2).stderr
    assert snapshot(tmp_path) == before


def test_resume_does_not_adopt_what_an_earlier_recipe_left(images):
    run("convert", "in", "-o", "out/")
    run("flip", "--vertical", "in", "-o", "out/", "--sample", 2)
    result = run("flip", "--vertical", "in", "-o", "out/", "--resume")
    assert "4 done, 2 skipped" in result.stderr
    for name, pixels in images.items():
        assert_same(load(f"out/{name}"), pixels[::-1])

    os.remove("out/.imgpre.json")
    assert "unknown" in run("flip", "--vertical", "in", "-o", "out/", "--resume", status=2).stderr


def test_resume_remakes_a_tensor_that_is_cut_or_has_other_inputs(tmp_path):
    command = ["tensorize", "in", "-o", "x.npy", "--resume"]
    run(*command)
    os.truncate("x.npy", 1000)
    assert "6 done" in run(*command).stderr
    save(tmp_path / "in/new.png")
    assert "7 done" in run(*command).stderr
    assert len(np.load("x.npy")) == 7


def test_a_preview_writes_only_a_sheet_of_before_and_after(tmp_path):
    for i in range(7):
        save(tmp_path / f"flat/{i}.png", np.full((400, 400, 3), (200, 10, 60), np.uint8))
    before = set(snapshot(tmp_path))
    run("lut", "--invert", "+", "tensorize", "flat", "-o", "x.npy", "--preview", "sheet.png")
    assert set(snapshot(tmp_path)) - before == {"sheet.png"}

    sheet = load("sheet.png")
    height, width = sheet.shape[:2]
    for column in range(4):
        x = width * (2 * column + 1) // 8
        assert list(sheet[height // 4, x]) == [200, 10, 60]
        assert list(sheet[3 * height // 4, x]) == [55, 245, 195]


@pytest.mark.parametrize(
    "line",
    [
        "tensorize in -o x.npy --manifest ./x.npy",
        "tensorize in -o new/x.npy --manifest ./new//x.npy.json",
        "tensorize in --labels dirs -o x.npy --manifest x.labels.npy",
        "tensorize in --part 0/2 -o x.npy --manifest in/../x.npy",
        "gray in/cat/00.png -o a.png --manifest ./a.png",
        "gray in -o out/ --manifest out/dog/01.png",
        "gray in -o out/ --manifest out/.imgpre.json",
        "pack in -o s-%d.tar --manifest s-0.tar",
    ],
)
def test_the_manifest_cannot_replace_another_output(tmp_path, line):
    before = snapshot(tmp_path)
    assert "the same place" in run(*line.split(), status=2).stderr
    assert snapshot(tmp_path) == before


def test_the_manifest_may_be_named_as_the_tensors_own(images):
    run("tensorize", "in", "-o", "x.npy", "--manifest", "x.npy.jsonl")
    assert [line["name"] for line in read_json_lines("x.npy.jsonl")] == list(images)


@pytest.mark.parametrize("operands", [[], ["-"]])
def test_a_piped_image_gets_an_extension_in_a_folder(tmp_path, operands):
    run("gray", *operands, "-o", "out/", stdin=(tmp_path / "in/cat/00.png").read_bytes())
    assert visible(tmp_path / "out") == ["stdin.png"]
