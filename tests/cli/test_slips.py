"""Slips on the command line, and the other spellings that a value may have."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from support import apply, assert_same, run
from trees import save, snapshot

LEVELS = np.arange(256, dtype=np.uint8).reshape(16, 16)
DEPTHS = [LEVELS, LEVELS.astype(np.uint16) * 257, LEVELS.astype(np.float32) / 255]
WHITES = {"uint8": 255, "uint16": 65535, "float32": 1}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "x.png")
    save(tmp_path / "in/y.png")


def recipe(line):
    return run(*line.split(), "-n").stdout.decode().strip()


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("gray median x.png -o out/", "'+ median'"),
        ("resize --short 4 crop --center 2 x.png -o out/", "'+ crop'"),
        ("gray +median x.png -o out/", "'+ median'"),
        ("gray+median x.png -o out/", "spaces around it"),
        ("tensorize --labels in -o t.npy", "'--labels dirs'"),
        ("gray tensorize in -o t.npy", "'+ tensorize'"),
        ("gray blur x.png -o out/", "'gauss'"),
        ("threshold 128 x.png -o out/", "mean '--value 128'?"),
        ("resize 50% x.png -o out/", "'--scale 50%'"),
        ("resize 64x48 x.png -o out/", "'--size 64x48'"),
        ("affine -90 x.png -o out/", "'--rotate -90'"),
        ("flip vertical x.png -o out/", "'--vertical'"),
        ("color hsv x.png -o out/", "'--to hsv'"),
        ("tensorize --mean 0.4 0.5 0.6 in -o t.npy", "--mean 0.4,0.5"),
        ("tensorize --mean 0.4 -0.5 in -o t.npy", "--mean 0.4,-0.5"),
        ("resize --size 64 48 x.png -o out/", "--size 64x48"),
        ("gray x.png out.png", "'-o out.png'"),
        ("gray x.png in/y.png", "'-o in/y.png'"),
        ("gray in out/", "'-o out/'"),
        ("tensorize in t.npy", "'-o t.npy'"),
        ("blur x.png -o out/", "'gauss'"),
        ("invert x.png -o out/", "'lut --invert'"),
        ("gray + rotate 90 x.png -o out/", "'affine --rotate"),
        ("clahe x.png -o out/", "'equalize --clahe'"),
        ("affine --rotate 50% x.png -o out/", "not a finite number"),
        ("affine --rotate 9 --fill 50%,1,1 x.png -o out/", "in per cent, or none"),
        ("affine --rotate 9 --fill beige x.png -o out/", "white, black"),
    ],
)
def test_a_slip_says_what_was_meant_and_writes_nothing(line, meant, tmp_path):
    before = snapshot(tmp_path)
    result = run(*line.split(), status=2)
    assert meant in result.stderr
    assert not result.stdout and snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["median", "128", "blur"])
def test_a_file_may_have_such_a_name(name):
    Path("in").rename(name)
    run("threshold", name, "-o", "out/")
    assert Path("out/y.png").exists()


def test_a_missing_image_among_others_is_still_only_a_bad_item():
    assert run("tensorize", "x.png", "gone.png", status=3).stdout


def test_a_second_output_draws_a_warning():
    assert "only the last, b.png" in run("gray", "x.png", "-o", "a.png", "-o", "b.png").stderr
    assert Path("b.png").exists() and not Path("a.png").exists()
    assert not run("gray", "x.png", "-o", "b.png").stderr


@pytest.mark.parametrize("name", ["white", "black", "gray", "Red", "green", "blue"])
def test_a_colour_by_name_is_pillows(name):
    padded = apply(f"affine --translate 2,0 --fill {name}", np.full((1, 1, 4), 9, np.uint8))
    assert tuple(padded[0, 0]) == ImageColor.getcolor(name, "RGBA")


@pytest.mark.parametrize("image", DEPTHS, ids=WHITES)
def test_shares_of_white_suit_any_depth(image):
    white = WHITES[image.dtype.name]
    assert apply("pad --size 18 --fill white", image)[0, 0] == white
    assert apply("affine --translate 2,0 --fill 100%", image)[0, 0] == white
    two_levels = np.where(LEVELS > 127, white, 0).astype(image.dtype)
    assert_same(apply("threshold -t 50%", image), two_levels)
    assert_same(apply("lut --cuts 50% --levels 0%,100%", image), two_levels)


@pytest.mark.parametrize(
    ("typed", "ours"),
    [
        ("resize --scale 33.3%", "resize --scale 0.333"),
        ("resize-bicubic --scale 50%", "resize-bicubic --scale 0.5"),
        ("affine --scale 50%,-200%", "affine --scale 0.5,-2"),
        ("pad --size 9 --fill White", "pad --size 9 --fill 100%"),
        ("threshold -t 5e1%", "threshold --value 50%"),
        ("convert --depth uint16", "convert --depth 16"),
        ("convert --depth float32", "convert --depth f32"),
        ("tensorize --dtype float16", "tensorize --dtype f16"),
    ],
)
def test_a_recipe_has_one_spelling(typed, ours):
    assert recipe(typed) == recipe(ours) == ours


def test_numpys_name_gives_numpys_type():
    run("tensorize", "--dtype", "float16", "x.png", "-o", "t.npy")
    assert np.load("t.npy").dtype == np.dtype("float16")
    assert json.loads(Path("t.npy.json").read_text())["dtype"] == "f16"


def test_a_fraction_as_the_threshold_of_integers_draws_one_warning():
    Image.fromarray(LEVELS).save("in/z.png")
    assert run("threshold", "-t", "0.5", "in", "-o", "out/").stderr.count("-t 50%") == 1
    for line in ["threshold -t 0", "threshold -t 127.5", "convert --depth f32 + threshold -t 0.5"]:
        assert "warning" not in run(*line.split(), "in", "-o", "out/", "-f", "tiff").stderr


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("0,0\n0.5,0.7\n1,1\n", True),
        ("0\n0.7\n1\n", True),
        ("0\n1\n", True),
        ("0,0\n1,255\n", False),
        ("0,0\n127,0\n128,1\n", False),
        ("0\n200.5\n255\n", False),
    ],
)
def test_a_curve_for_floats_draws_a_warning_on_integers(text, warns):
    Path("curve.csv").write_text(text)
    line = ["lut", "--table", "curve.csv", "x.png", "-o", "out.tiff"]
    assert ("convert --depth f32" in run(*line).stderr) == warns
    assert not run("convert", "--depth", "f32", "+", *line).stderr


@pytest.mark.parametrize(("domain", "status"), [("", 0), ("DOMAIN_MIN 0 0 0\n", 2)])
def test_a_colour_cube_is_named(domain, status):
    rows = "".join(f"{r} {g} {b}\n" for b, g, r in np.ndindex(2, 2, 2))
    Path("look.cube").write_text(f'TITLE "look"\nLUT_3D_SIZE 2\n{domain}{rows}')
    line = "convert --depth f32 + lut --table look.cube x.png -o out.tiff"
    assert "lut3d" in run(*line.split(), status=status).stderr
