"""split parts a set by its ratios and classes, and keeps what belongs together in one set."""

import json
import math
import os
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from annotation_files import write_coco
from support import noise, read_json_lines, run
from trees import make_classes, make_tar, save, snapshot, visible

SETS = ["train", "val", "test"]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def split(line, **options):
    return run("split", *line.split(), **options)


def sets_of(folder):
    """Each file's set, by its name in that."""
    pairs = [name.split("/", 1)[::-1] for name in visible(folder)]
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def make_tree(folder, sizes):
    save(folder.parent / "one.png")
    for label, size in enumerate(sizes):
        (folder / f"c{label}").mkdir(parents=True)
        for i in range(size):
            shutil.copy(folder.parent / "one.png", folder / f"c{label}/{i}.png")


@pytest.mark.parametrize(
    ("sizes", "ratios"),
    [([50, 30, 7, 1], "80,10,10"), ([3] * 40, "8,1,1"), ([30, 11], "0.7,0.3"), ([9, 9], "1,0,2")],
)
def test_each_class_and_the_whole_follow_the_ratios(sizes, ratios, tmp_path):
    make_tree(tmp_path / "in", sizes)
    printed = json.loads(split(f"--ratios {ratios} --labels dirs --json in -o out").stdout)
    placed = sets_of(tmp_path / "out")
    assert sorted(placed) == sorted(visible(tmp_path / "in"))

    parts = [float(part) for part in ratios.split(",")]
    counts = Counter((name.split("/")[0], place) for name, place in placed.items())
    for place, part in zip(SETS, parts, strict=False):
        share = part / sum(parts)
        assert printed[place] == list(placed.values()).count(place)
        assert abs(printed[place] - sum(sizes) * share) < 1
        for label, size in enumerate(sizes):
            exact = round(size * share, 6)
            assert counts[f"c{label}", place] in (math.floor(exact), math.ceil(exact))


def test_the_seed_and_the_names_decide(tmp_path):
    make_tree(tmp_path / "in", [40])
    backwards = "\n".join(f"in/{name}" for name in reversed(visible(tmp_path / "in"))).encode()
    split("in -o a -j 1")
    split("-T - --root in -o b -j 3", stdin=backwards)
    split("in -o c --seed 1")
    assert sets_of(tmp_path / "a") == sets_of(tmp_path / "b") != sets_of(tmp_path / "c")

    planned = split("in -o d --dry-run").stdout.decode().splitlines()
    assert sorted(planned) == [
        f"{n} -> d/{s}/{n}" for n, s in sorted(sets_of(tmp_path / "a").items())
    ]
    assert not (tmp_path / "d").exists()


def picture(seed):
    return np.asarray(Image.fromarray(noise(6, 6, seed=seed)).resize((64, 64), Image.BICUBIC))


@pytest.mark.parametrize("seed", range(3))
def test_near_duplicates_stay_on_one_side(seed, tmp_path):
    for i in range(20):
        save(tmp_path / f"in/a/{i}-0.png", picture(i))
        save(tmp_path / f"in/a/{i + 20}-0.png", picture(i + 20))
        save(tmp_path / f"in/b/{i}-1.jpg", picture(i), quality=90)
    for i in range(4):
        save(tmp_path / f"in/b/flat-{i}.png", np.zeros((9, 9), np.uint8))
    result = split(f"--ratios 2,1,1 --labels dirs --near 6 --seed {seed} --json in -o out")
    printed = json.loads(result.stdout)
    assert (printed["groups"], printed["largest_group"]) == (21, 4)
    assert all(
        abs(printed[name] - count) <= 2 for name, count in zip(SETS, [32, 16, 16], strict=True)
    )
    places = {(name[2:].split("-")[0], place) for name, place in sets_of(tmp_path / "out").items()}
    assert len(places) == 41


@pytest.fixture
def dataset(tmp_path):
    for i, name in enumerate(make_classes(tmp_path / "in", 10)):
        save(tmp_path / "masks" / name, noise(12, 9, 1, seed=i))
        (tmp_path / "in" / name).with_suffix(".json").write_text(f"[{i}]")
        (tmp_path / "labels" / name).parent.mkdir(parents=True, exist_ok=True)
        if i > 0:
            (tmp_path / "labels" / name).with_suffix(".txt").write_text(f"{i} 0.5 0.5 0.1 0.1")


@pytest.mark.parametrize("link", ["", "--link"])
def test_companions_masks_and_annotations_go_along(link, dataset, tmp_path):
    command = (
        "in --with json --masks masks --masks-out out/masks --annotations labels "
        "--annotations-out out/labels -o out/in --manifest m.jsonl"
    )
    split(f"--link {command}")
    split(f"{link} {command}")
    placed = {
        line["name"][:-4]: line["output"].split("/")[0] for line in read_json_lines("m.jsonl")
    }
    for tree in ["in", "masks", "labels"]:
        expected = {
            f"{placed[name.split('.')[0]]}/{name}": data
            for name, data in snapshot(tmp_path / tree).items()
        }
        assert snapshot(tmp_path / "out" / tree) == expected
        assert all((tmp_path / "out" / tree / name).is_symlink() == bool(link) for name in expected)


def test_without_trees_of_their_own_they_go_beside_the_images(dataset, tmp_path):
    split("in --masks masks --annotations labels -o out")
    placed = sets_of(tmp_path / "out")
    assert placed["dog/01.png"] == placed["dog/01.mask.png"] == placed["dog/01.txt"]


def test_a_bad_item_goes_to_no_set(dataset, tmp_path):
    (tmp_path / "in/dog/01.json").unlink()
    save(tmp_path / "masks/dog/03.png", noise(3, 3, 1))
    result = split("in --ratios 1,1 --with json --masks masks --json -o out", status=3)
    assert result.stderr.count("dog/01.png: ") == result.stderr.count("dog/03.png: its") == 1
    assert json.loads(result.stdout) == {"train": 4, "val": 4}
    assert len(visible(tmp_path / "out")) == 8 * 3


def test_a_malformed_label_fails_its_item(dataset, tmp_path):
    (tmp_path / "labels/dog/01.txt").write_text("0 0.5 x")
    assert "labels/dog/01.txt: line 1" in split("in --annotations labels -o out", status=3).stderr
    assert not list(tmp_path.glob("out/*/dog/01.*"))


def test_a_caption_never_replaces_a_label(dataset, tmp_path):
    (tmp_path / "in/dog/01.txt").write_text("a caption")
    shutil.copy(tmp_path / "labels/dog/03.txt", tmp_path / "in/dog")
    words = "in/dog/01.png in/dog/03.png --root in --with txt --annotations labels -o out"
    assert "dog/01.png: two of its files" in split(words, status=3).stderr
    assert sorted(sets_of(tmp_path / "out")) == ["dog/03.png", "dog/03.txt"]


@pytest.mark.parametrize("mask", [noise(12, 9, 3), np.full((9, 12), -70000, np.int32)])
def test_a_mask_of_any_kind_is_copied(mask, tmp_path):
    save(tmp_path / "in/a.png")
    (tmp_path / "masks").mkdir()
    Image.fromarray(mask).save(tmp_path / "masks/a.tif")
    split("in --masks masks --masks-out m -o out")
    assert snapshot(tmp_path / "m/train") == snapshot(tmp_path / "masks")


def test_each_set_keeps_the_names_of_the_classes(dataset, tmp_path):
    names = "".join(f"class {i}\n" for i in range(10))
    (tmp_path / "labels/classes.txt").write_text(names)
    split("in --annotations labels --annotations-out out/labels -o out/in")
    for name in ["train", "val", "."]:
        assert (tmp_path / "out/labels" / name / "classes.txt").read_text() == names


def test_what_a_killed_split_has_left_is_removed(dataset, tmp_path):
    split("in -o out")
    before = snapshot(tmp_path / "out")
    leftover = tmp_path / "out/train/dog/.imgpre-tmp-00000000-1-0"
    leftover.touch()
    os.utime(leftover, (0, 0))
    split("in -o out")
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize("more, root", [("", "out"), ("--annotations-out json --link", "json")])
def test_a_coco_file_is_parted_with_its_images(more, root, tmp_path):
    names = list(make_classes(tmp_path / "in", 8))
    shapes = {"area": 5, "iscrowd": 0, "segmentation": [[1, 1, 30, 1, 4, 4.5]], "note": [None]}
    objects = {f"x/{name}": [shapes | {"bbox": [i, 1, 20, 3]}] * i for i, name in enumerate(names)}
    write_coco(tmp_path / "all.json", objects, size=(12, 9), info={"year": 2020})
    whole = json.loads((tmp_path / "all.json").read_text())
    save(tmp_path / "in/stray.png")

    words = f"in --annotations all.json --ratios 2,1,1 -o out {more}"
    split(f"{words} -n")
    assert not (tmp_path / root).exists()
    assert "stray.png" in split(words, status=3).stderr
    for name, count in zip(SETS, [4, 2, 2], strict=True):
        own = visible(tmp_path / "out" / name)
        images = [image | {"file_name": image["file_name"][2:]} for image in whole["images"]]
        images = [image for image in images if image["file_name"] in own]
        ids = [image["id"] for image in images]
        records = [record for record in whole["annotations"] if record["image_id"] in ids]
        assert len(images) == len(own) == count
        part = json.loads((tmp_path / root / f"{name}.json").read_text())
        assert part == whole | {"images": images, "annotations": records}


def test_a_part_never_replaces_the_whole_coco_file(tmp_path):
    write_coco(tmp_path / "val.json", dict.fromkeys(make_classes(tmp_path / "in"), []), (12, 9))
    before = snapshot(tmp_path)
    assert "replace an input" in split("in --annotations val.json -o ./", status=2).stderr
    words = "in --annotations val.json --annotations-out new.json -o out"
    assert "name a folder" in split(words, status=2).stderr
    assert snapshot(tmp_path) == before


def test_from_an_archive(dataset, tmp_path):
    (tmp_path / "in.tgz").write_bytes(make_tar(snapshot(tmp_path / "in"), "gz"))
    split("in.tgz -o a")
    split("in --with json -o b")
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")
    assert "archive" in split("in.tgz --link -o c", status=2).stderr


def test_an_earlier_split_cannot_leak_into_this_one(dataset, tmp_path):
    split("in --ratios 1,1 -o out")
    before = snapshot(tmp_path / "out")
    assert "remove the earlier sets" in split("in --ratios 9,1 -o out", status=2).stderr
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize(
    "words", ["--ratios 80", "--ratios 0,0", "--ratios 5,-1", "--part 0/2", "-f png"]
)
def test_wrong_uses(words, dataset, tmp_path):
    split(f"{words} in -o out", status=2)
    assert not (tmp_path / "out").exists()
