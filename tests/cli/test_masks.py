"""Masks go through their images' geometry, and come out beside them."""

import json
import re
import shutil
import zipfile
from itertools import zip_longest

import numpy as np
import pytest
from PIL import Image, ImageOps

from support import ROOT, assert_same, noise, read_json_lines, run
from tensor_files import load_safetensors
from trees import load, make_tar, read_tar, save, snapshot, visible

NAMES = [f"{('cat', 'dog')[i % 2]}/{i}" for i in (0, 2, 4, 1, 3, 5)]
AS_PIXELS = "tensorize --dtype u8 --layout nhwc"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def masks(tmp_path):
    """Each image's red is its mask, so a chain that keeps pixels keeps them equal."""
    pixels = {name: noise(20 + i, 14, seed=i) % 200 for i, name in enumerate(NAMES)}
    for name, image in pixels.items():
        save(tmp_path / f"in/{name}.bmp", image)
    return {name: save(tmp_path / f"masks/{name}.png", pixels[name][..., 0]) for name in NAMES}


def nearest(mask, size):
    return np.asarray(Image.fromarray(mask).resize(size, Image.Resampling.NEAREST))


def imgpre(line, **options):
    return run(*line.split(), **options)


def test_into_a_folder_of_their_own(masks, tmp_path):
    chain = "gauss -s 2 + resize --size 11x9 + pad --size 11"
    assert "warning" not in imgpre(f"{chain} in --masks masks --masks-out m -o out/").stderr
    assert visible(tmp_path / "m") == [f"{name}.png" for name in NAMES]
    assert visible(tmp_path / "out") == [f"{name}.bmp" for name in NAMES]
    for name, mask in masks.items():
        expected = np.pad(nearest(mask, (11, 9)), [(1, 1), (0, 0)], constant_values=255)
        assert_same(load(tmp_path / f"m/{name}.png"), expected)


def test_beside_their_images_and_back(masks, tmp_path):
    imgpre("flip --vertical in --masks masks -f png -o out/")
    imgpre("flip --vertical out --masks out --masks-out m -o again/")
    assert visible(tmp_path / "again") == [f"{name}.png" for name in NAMES]
    for name, mask in masks.items():
        assert_same(load(tmp_path / f"out/{name}.mask.png"), mask[::-1])
        assert_same(load(tmp_path / f"m/{name}.png"), mask)


@pytest.mark.parametrize(
    "chain",
    [
        "resize --size 9x8 --filter nearest",
        "crop --center 12 + flip --horizontal --shuffle --seed 3",
        "tile --size 8 --overlap 3 + flip --vertical --shuffle",
        "resize --scale 2 --filter nearest + tile --size 16 + tile --size 9",
    ],
)
def test_rows_of_a_stack_stay_paired(chain, masks, tmp_path):
    (tmp_path / "masks/dog/3.png").unlink()
    imgpre(f"{chain} + {AS_PIXELS} in --masks masks -o x.npy -j 3", status=3)
    assert_same(np.load("x.masks.npy"), np.load("x.npy")[..., 0])
    assert len({line["name"] for line in read_json_lines("x.npy.jsonl") if "row" in line}) == 5


@pytest.mark.parametrize(("name", "dtype"), [("u8", "u1"), ("i64", "i8")])
def test_in_a_safetensors_file(name, dtype, masks):
    imgpre(
        f"tensorize --preset yolo --size 32 in --masks masks --mask-dtype {name} -o x.safetensors"
    )
    stored = load_safetensors("x.safetensors")["masks"]
    expected = np.pad(nearest(masks["cat/0"], (32, 22)), [(5, 5), (0, 0)], constant_values=255)
    assert stored.shape == (6, 32, 32)
    assert_same(stored[0], expected.astype(dtype))


def test_tensorizes_own_resize_and_another_fill(masks):
    chain = "crop --center 14 + pad --size 16 + tensorize --size 8"
    imgpre(f"{chain} in --masks masks --mask-fill 201 -o x.npy")
    padded = np.pad(masks["cat/0"][:, 3:17], 1, constant_values=201)
    assert_same(np.load("x.masks.npy")[0], nearest(padded, (8, 8)))


def test_a_label_that_does_not_fit_fails_its_item(masks, tmp_path):
    wide = save(tmp_path / "masks/cat/0.png", np.full((14, 20), 300, np.uint16))
    save(tmp_path / "masks/cat/2.png", masks["cat/2"].astype(np.uint16))
    command = "crop --box 0,0,20,14 + tensorize in --masks masks -o x.npy"
    assert "--mask-dtype" in imgpre(command, status=3).stderr
    assert_same(np.load("x.masks.npy")[0], masks["cat/2"][:, :20])
    imgpre(f"{command} --mask-dtype u16")
    assert_same(np.load("x.masks.npy")[0], wide)


def test_parts_merge_with_their_masks(masks):
    command = "resize --size 8 + tensorize in --masks masks --shuffle"
    imgpre(f"{command} -o whole.npy")
    for part in range(2):
        imgpre(f"{command} --part {part}/2 -o p.npy")
    imgpre("merge p.part-00000-of-00002.npy p.part-00001-of-00002.npy -o merged.npy")
    assert_same(np.load("merged.masks.npy"), np.load("whole.masks.npy"))


@pytest.mark.parametrize("source", ["file", "stream", "gz"])
def test_a_shards_masks_are_read_back_as_masks(source, masks, tmp_path):
    imgpre("pack in --masks masks -o shards/")
    (shard,) = (tmp_path / "shards").glob("*.tar")
    members = read_tar(shard.read_bytes())
    packed = [data for name, data in members.items() if name.endswith(".mask.png")]
    assert packed == list(snapshot(tmp_path / "masks").values())

    (tmp_path / "a.tar").write_bytes(
        make_tar(members, "gz") if source == "gz" else shard.read_bytes()
    )
    given = "-" if source == "stream" else "a.tar"
    imgpre(f"resize --size 9 + tensorize {given} -o x.npy", stdin=shard.read_bytes())
    assert_same(np.load("x.masks.npy"), np.stack([nearest(m, (9, 9)) for m in masks.values()]))
    imgpre(f"unpack {given} --masks-out m -o out/", stdin=shard.read_bytes())
    assert list(snapshot(tmp_path / "m")[name] for name in visible(tmp_path / "m")) == packed


@pytest.mark.parametrize("as_stream", [False, True])
def test_a_foreign_sample_is_not_torn(as_stream, masks, tmp_path):
    image, mask = (
        (tmp_path / "in/cat/0.bmp").read_bytes(),
        (tmp_path / "masks/cat/0.png").read_bytes(),
    )
    shard = make_tar({"a.bmp": image, "a.mask.png": mask, "b.mask.png": mask, "b.bmp": image})
    (tmp_path / "a.tar").write_bytes(shard)
    out = read_tar(
        imgpre(f"resize --size 7 --tar {'-' if as_stream else 'a.tar'}", stdin=shard).stdout
    )
    assert list(out) == ["a.bmp", "a.mask.png", "b.bmp", "b.mask.png"]
    assert_same(load(out["b.mask.png"]), nearest(masks["cat/0"], (7, 7)))


def test_a_tar_of_masks_alone_holds_images(masks, tmp_path):
    (tmp_path / "a.tar").write_bytes(
        make_tar({"a.mask.png": snapshot(tmp_path)["masks/cat/0.png"]})
    )
    imgpre("unpack a.tar -o out/")
    assert visible(tmp_path / "out") == ["a.mask.png"]


def test_masks_in_an_archive_and_inside_the_input(masks, tmp_path):
    with zipfile.ZipFile("data.zip", "w") as archive:
        for name, data in snapshot(tmp_path).items():
            archive.writestr(name, data)
    shutil.copytree("masks", "in/labels")
    expected = np.stack([mask[:5, :5] for mask in masks.values()])
    for inputs in ["data.zip/in --masks data.zip/masks", "in --masks in/labels"]:
        imgpre(f"crop --box 0,0,5,5 + tensorize {inputs} -o x.npy")
        assert_same(np.load("x.masks.npy"), expected)


@pytest.mark.parametrize("orientation", [3, 6, 7])
@pytest.mark.parametrize("drawn", ["upright", "as stored"])
def test_a_turned_photo(orientation, drawn, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = save(tmp_path / "in/a.png", noise(12, 9), exif=exif)[..., 0]
    upright = np.asarray(ImageOps.exif_transpose(Image.open("in/a.png")))[..., 0]
    mask = save(tmp_path / "masks/a.png", upright if drawn == "upright" else stored)
    imgpre("tensorize in --masks masks -o x.npy")
    # A mask that fits both ways is taken to be as viewers show the photo.
    assert_same(np.load("x.masks.npy")[0], mask if orientation == 3 else upright)


def test_a_palette_is_kept(masks, tmp_path):
    mask = Image.fromarray(masks["cat/0"] % 3).convert("P")
    mask.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    mask.save("masks/cat/0.png")
    imgpre("flip --vertical in --masks masks --masks-out m -o out/")
    assert Image.open("m/cat/0.png").getpalette()[:9] == mask.getpalette()
    assert_same(load("m/cat/0.png"), np.asarray(mask)[::-1])


def spoil(kind, folder):
    path = folder / "masks/dog/3.png"
    if kind == "missing":
        path.unlink()
    elif kind == "size":
        save(path, noise(5, 4, 1))
    elif kind == "colour":
        save(path, noise(24, 14))
    elif kind == "twice":
        shutil.copy(path, path.with_suffix(".tif"))
    else:
        path.write_bytes(path.read_bytes()[:-60])


FAULTS = {
    "missing": "no mask",
    "size": "5x4, but the image is 24x14",
    "colour": "--mask-map",
    "twice": "keep one",
    "cut": "masks/dog/3.png",
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_bad_mask_fails_its_item(kind, masks, tmp_path):
    spoil(kind, tmp_path)
    result = imgpre("flip --vertical in --masks masks --masks-out m -o out/", status=3)
    assert FAULTS[kind] in result.stderr
    assert len(visible(tmp_path / "out")) == len(visible(tmp_path / "m")) == 5

    report = json.loads(imgpre("check --min-side 1 --json in --masks masks", status=3).stdout)
    assert [(f["name"], f["kind"]) for f in report["findings"]] == [("dog/3.bmp", "bad-companion")]


def test_a_bad_image_leaves_no_mask(masks, tmp_path):
    (tmp_path / "in/dog/3.bmp").write_bytes((tmp_path / "in/dog/3.bmp").read_bytes()[:-300])
    imgpre("flip --vertical in --masks masks --masks-out m -o out/", status=3)
    assert "dog/3.png" not in visible(tmp_path / "m")


def test_check_notes_a_mask_without_an_image(masks, tmp_path):
    (tmp_path / "in/dog/3.bmp").unlink()
    report = json.loads(imgpre("check --min-side 1 --json in --masks masks").stdout)
    assert [(f["path"], f["kind"]) for f in report["findings"]] == [("masks/dog/3.png", "orphan")]


def test_masks_are_never_overwritten(masks, tmp_path):
    before = snapshot(tmp_path / "masks")
    imgpre("flip --vertical in --masks masks --masks-out masks -o out/", status=2)
    assert snapshot(tmp_path / "masks") == before


def test_resume_sees_another_map_and_another_mask(masks, tmp_path):
    command = "crop --center 8 + tensorize in --masks masks --mask-map map.csv -o x.npy --resume"
    for label in [1, 2]:
        (tmp_path / "map.csv").write_text(f"255,9\n*,{label}\n")
        imgpre(command)
        assert (np.load("x.masks.npy") == label).all()
    assert "6 skipped" in imgpre(command).stderr
    save(tmp_path / "masks/cat/0.png", np.full((14, 20), 255, np.uint8))
    imgpre(command)
    assert (np.load("x.masks.npy")[0] == 9).all()


@pytest.mark.parametrize("ending", ["-o out/", "+ pack -o out/", "+ tensorize -o x.npy"])
def test_resume_restores_a_lost_mask(ending, masks, tmp_path):
    command = f"resize --size 8 {ending} in --masks masks --masks-out m --resume"
    imgpre(command)
    (tmp_path / "m/dog/3.png").unlink()
    imgpre(command)
    assert_same(load("m/dog/3.png"), nearest(masks["dog/3"], (8, 8)))


IDS = np.array([[0, 7, 8, 255]], np.uint8)
COLOURS = np.array([[[0, 0, 0], [128, 64, 0], [0, 0, 142], [0, 0, 0]]], np.uint8)


def mapped(text, mask, folder, status=0):
    save(folder / "in/a.png", noise(4, 1))
    (folder / "masks").mkdir(exist_ok=True)
    (mask if isinstance(mask, Image.Image) else Image.fromarray(mask)).save("masks/a.png")
    (folder / "map").write_text(text)
    result = imgpre("pad --size 5x1 in --masks masks --mask-map map --tar", status=status)
    return result.stderr if status else load(read_tar(result.stdout)["a.mask.png"])[0].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "7,1\n8,300\n255,2",
        "Classes of 2024\n\n7 1\n8\t300\n255  2\n",
        "road;7;1\ncar;8.0;300\nvoid;255;2;\n",
        "trainId,name,id\n1,road,7\n300,car,8\n2,void,255\n",
        "| From | To |\n|---|---|\n| 7 | 1 |\n| 8 | 300 |\n| 255 | 2 |\n",
        '{"7": 1, "8": 300, "255": 2}',
        "0,0\n7,1\n8,300\n*,2",
    ],
)
def test_a_map_of_ids(text, tmp_path):
    """The last pixel is padding, which no map touches."""
    assert mapped(text, IDS, tmp_path) == [0, 1, 300, 2, 255]


@pytest.mark.parametrize("is_palette", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "#000000,0\n#804000,1\n#00008E,2",
        "0 0 0 0\n128 64 0 1\n0 0 142 2",
        "id,name,b,g,r\n0,void,0,0,0\n1,road,0,64,128\n2,car,142,0,0",
        'id,color\n1,"(128, 64, 0)"\n2,0 0 142\n0,*',
        '{"128,64,0": 1, "#00008e": 2, "*": 0}',
    ],
)
def test_a_map_of_colours(text, is_palette, tmp_path):
    mask = Image.fromarray(COLOURS)
    assert mapped(text, mask.quantize(3) if is_palette else mask, tmp_path) == [0, 1, 2, 0, 255]


def test_the_maps_in_the_manual(tmp_path):
    section = (ROOT / "man/imgpre-formats.5").read_text().split(".Ss Mask maps")[1]
    rows = re.search(r"\.Bd.*?\n(.*?)\n\.Ed", section, re.DOTALL)[1].splitlines()
    columns = zip_longest(*(re.split("  +", row) for row in rows), fillvalue="")
    of_ids, *of_colours = map("\n".join, columns)
    as_json = re.search(r"\.Li (\{.*\})", section)[1].replace("\\(dq", '"')
    ids = np.array([[7, 26, 1, 7]], np.uint8)
    colours = np.array([[[128, 64, 128], [0, 0, 142]] * 2], np.uint8)

    assert mapped(of_ids, ids, tmp_path)[:3] == [0, 13, 255]
    assert mapped(as_json, ids, tmp_path)[:3] == [0, 255, 255]
    for text in of_colours:
        assert mapped(text, colours, tmp_path)[:2] == [0, 13]


def test_a_colour_that_is_not_in_the_map_fails(tmp_path):
    assert "#00008e, at 2,0" in mapped("#000000,0\n#804000,1", COLOURS, tmp_path, status=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "maps no id"),
        ("7,1\n7,2", "7 has two labels"),
        ("7,1\n8\n", "line 2: a row is FROM,TO"),
        ("n/a,1\n8,2\n", "line 1: a row is FROM,TO"),
        ("7,1,5\n8,2,6\n", "line 1: a row is FROM,TO"),
        ("7,1\n8,-1", "line 2: the label '-1'"),
        ("7,1\n8,1.000", "line 2: the label '1.000'"),
        ("7,1\n70000,2", "line 2: '70000' is no id"),
        ("7,1\n#ff0000,2", "ids or colours"),
        ("1,2,300,4", "'300' is no part of a colour"),
        ("id,trainId,color\n7,0,#804080", "keep two"),
        ('{"road": 1}', "'road' is no id"),
    ],
)
def test_a_wrong_map_is_refused(text, message, tmp_path):
    assert message in mapped(text, IDS, tmp_path, status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("flip --vertical --masks nowhere -o out/", "--masks"),
        ("flip --vertical --masks masks --mask -o out/", "--mask"),
        ("flip --vertical --masks masks --in-place", "--in-place"),
        ("flip --vertical --masks-out m -o out/", "--masks"),
        ("flip --vertical --masks masks --mask-dtype u16 -o out/", "for tensorize"),
    ],
)
def test_wrong_uses(words, message, masks):
    assert message in imgpre(f"{words} in", status=2).stderr
