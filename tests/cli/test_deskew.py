"""deskew straightens pages, and leaves everything else alone."""

import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scanned_pages import LAYOUTS, Page, scan
from support import (
    apply,
    assert_independent_of_cutting,
    assert_same,
    data_folder,
    noise,
    read_json_lines,
    run,
)
from trees import load, save

SCANNERS = {
    "clean": lambda page, degrees: scan(page, degrees),
    "one-bit": lambda page, degrees: scan(page, degrees) > 150,
    "grainy": lambda page, degrees: scan(page, degrees, 200, 70, grain=6),
    "dark-bed": lambda page, degrees: scan(page, degrees, 235, 30, bed=10),
    "border": lambda page, degrees: scan(page, degrees, border=30),
    "speckle": lambda page, degrees: scan(page, degrees, specks=0.005),
    "negative": lambda page, degrees: scan(page, degrees, 20, 230),
    "sideways": lambda page, degrees: np.rot90(scan(page, degrees)),
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def text():
    return Page().lay_out("text").image


def turns(*inputs):
    """How far each image is turned clockwise, in degrees."""
    run("deskew", *inputs, "--tar", "-f", "pgm", "-o", "/dev/null", "--manifest", "m")
    lines = read_json_lines("m")
    return {line["name"]: math.degrees(math.asin(line["transform"][1][0])) for line in lines}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_angle_is_found(layout):
    page = Page().lay_out(layout).image
    angles = np.roll([-15, -8.3, -2.1, -0.5, 0.7, 4.4, 11.6, 15], LAYOUTS.index(layout))
    expected = {}
    for (name, scanner), degrees in zip(SCANNERS.items(), angles, strict=True):
        save(Path(f"in/{name}.pnm"), scanner(page, degrees), format="PPM")
        expected[f"{name}.pnm"] = degrees
    assert turns("in") == pytest.approx(expected, abs=0.2)


def test_a_fine_scan_and_any_type(text):
    save(Path("in/large.pgm"), scan(text.resize((2640, 3696), Image.BICUBIC), -3.3))
    page = scan(text, -3.3)
    np.save("wide.npy", page.astype(np.uint16) * 257)
    np.save("float.npy", np.dstack([page / np.float32(255)] * 3))
    assert list(turns("in", "wide.npy", "float.npy").values()) == pytest.approx([-3.3] * 3, abs=0.2)


def test_large_type_and_steep_shadows(text):
    save(Path("in/large.pgm"), scan(text.crop((90, 100, 250, 200)).resize((1280, 800)), 3))
    page = scan(text.crop((80, 80, 560, 440)), 3)
    save(Path("in/shaded.pgm"), (page * np.linspace(0.3, 1, page.shape[1])).astype(np.uint8))
    assert list(turns("in").values()) == pytest.approx([3, 3], abs=0.2)


def test_the_corners_get_the_papers_colour(text):
    paper = np.array([240, 225, 190])
    page = (scan(text, 9, bed=0)[..., None] / 255 * paper).round().astype(np.uint8)
    straight = apply("deskew", page)
    assert straight.shape == page.shape
    assert straight[[0, 0, -1, -1], [0, -1, 0, -1]].tolist() == [paper.tolist()] * 4
    larger = apply("deskew --expand --fill red", page)
    assert larger.shape[:2] == pytest.approx((1016, 796), abs=3)
    assert larger[0, 0].tolist() == [255, 0, 0]
    assert_independent_of_cutting("deskew", page)


@pytest.mark.parametrize("degrees", [-3, 0.6])
def test_a_dark_bed_round_the_page_can_then_be_trimmed(text, degrees):
    on_bed = Image.fromarray(np.pad(scan(text, 0, paper=235), 45, constant_values=20))
    skewed = scan(on_bed, degrees, bed=20, grain=3)
    page = apply("deskew + trim --color black --tolerance 25% --specks 20", skewed)
    assert page.shape == pytest.approx((text.height, text.width), abs=4)


def test_blank_and_straight_pages_keep_their_pixels(text):
    blank = Image.new("L", text.size, 255)
    for name, scanner in SCANNERS.items():
        save(Path(f"in/{name}.png"), scanner(blank, 4), compress_level=1)
    for size in (1, 16, 300):
        save(Path(f"in/noise-{size}.png"), noise(size, 40))
    assert set(turns("in").values()) == {0}
    assert_same(apply("deskew", np.array(text)), np.array(text))


@pytest.mark.parametrize("folder", ["photos", "kodak"])
def test_photos_are_left_alone(folder):
    assert {name for name, degrees in turns(data_folder(folder)).items() if degrees} == set()


def test_masks_and_boxes_follow(text):
    """The mask marks a black square, and the box is drawn round it."""
    page = scan(text, 6)
    page[20:50, 500:530] = 0
    mask = np.zeros_like(page)
    mask[20:50, 500:530] = 1
    save(Path("in/a.png"), page)
    save(Path("masks/a.png"), mask)
    Path("labels").mkdir()
    Path("labels/a.txt").write_text(f"0 {515 / 660} {35 / 924} {30 / 660} {30 / 924}\n")
    run("deskew", "+", "trim", "in", "--masks", "masks", "--annotations", "labels", "-o", "out/")

    image, moved = load("out/a.png"), load("out/a.mask.png") == 1
    assert image.size < page.size * 0.8
    assert moved.sum() == pytest.approx(900, abs=20)
    assert (image[moved] < 128).mean() > 0.98
    rows, columns = np.nonzero(moved)
    x, y = np.loadtxt("out/a.txt")[1:3] * image.shape[::-1]
    assert (x, y) == pytest.approx((columns.mean() + 0.5, rows.mean() + 0.5), abs=1)
