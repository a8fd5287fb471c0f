"""What release 1.1 stored: tiles, masks, boxes, patches, companions and random draws."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, assert_same, read_json_lines, run
from trees import load, snapshot

NAMES = ["cat/a.png", "cat/b.png", "dog/c.png"]

# How each output was made from photos/. parts/ holds boxes.safetensors in two parts.
MADE_BY = {
    "tiles.npy": "tile --size 4 + tensorize --dtype u8 --labels dirs --masks masks",
    "boxes.safetensors": "tensorize --annotations objects.json --labels scores.csv "
    "--label-type float",
    "patches.safetensors": "tensorize --patch 2 --arrays image_grid_thw --mean 0.5 --std 0.5",
    "shards/s-%d.tar": "pack --shard-items 2 --labels dirs --with txt --masks masks "
    "--annotations objects.json",
    "drawn/": "random-crop --size 4 + jitter --brightness 0.4 + flip --vertical --chance 0.5 "
    "--copies 2 --seed 5 --epoch 1 --manifest drawn.jsonl",
}


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/frozen/v1.1", tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")


def images(folder):
    return np.stack([load(f"{folder}/{name}") for name in NAMES])


def test_stored_tiles_come_back_under_their_names():
    run("untensorize", "tiles.npy", "-o", "back/")
    for name, photo in zip(NAMES, images("photos"), strict=True):
        for x in (0, 4):
            assert_same(load(f"back/{name[:-4]}_x{x}_y0.png"), photo[:, x : x + 4])


def test_a_stored_tensor_with_boxes_gives_its_images_back():
    run("untensorize", "boxes.safetensors", "-o", "back/")
    assert_same(images("back"), images("photos"))


def test_stored_patches_show_their_shape_and_arrays():
    (shown,) = json.loads(run("info", "--json", "patches.safetensors").stdout)
    assert shown["shape"] == [len(NAMES) * (8 // 2) * (4 // 2), 3 * 2 * 2]
    assert shown["arrays"]["image_grid_thw"]["shape"] == [len(NAMES), 3]


def test_stored_parts_merge_with_their_boxes():
    run("merge", *sorted(Path("parts").glob("*.safetensors")), "-o", "merged.safetensors")
    assert Path("merged.safetensors").read_bytes() == Path("boxes.safetensors").read_bytes()


def test_stored_shards_give_back_captions_masks_labels_and_boxes():
    shards = sorted(Path("shards").glob("*.tar"))
    run("unpack", *shards, "-o", "back/", "--masks-out", "back-masks/")
    assert snapshot(Path("photos")).items() <= snapshot(Path("back")).items()
    assert_same(images("back-masks"), images("masks"))

    run("convert", *shards, "-o", "again/", "--annotations-out", "again.json")
    before, after = (json.loads(Path(name).read_text()) for name in ["objects.json", "again.json"])
    assert [(a["category_id"], a["bbox"]) for a in after["annotations"]] == [
        (a["category_id"], a["bbox"]) for a in before["annotations"]
    ]
    run("tensorize", "--labels", "dirs", *shards, "-o", "x.npy")
    assert np.load("x.labels.npy").tolist() == [0, 0, 1]


def test_stored_draws_can_be_typed_again():
    lines = read_json_lines("drawn.jsonl")
    assert len(lines) == 2 * len(NAMES)
    for line in lines:
        again = run(*line["drawn"].split(), f"photos/{line['name']}").stdout
        assert_same(load(again), load(f"drawn/{line['name'][:-4]}{line['suffix']}.png"))


def test_a_seed_still_draws_the_same():
    before = [line["drawn"] for line in read_json_lines("drawn.jsonl")]
    run(*MADE_BY["drawn/"].split(), "photos", "-o", "again/")
    assert [line["drawn"] for line in read_json_lines("drawn.jsonl")] == before


def keys_of(name):
    lines = (
        read_json_lines(name) if name.endswith(".jsonl") else [json.loads(Path(name).read_text())]
    )
    return {(number, key) for number, line in enumerate(lines) for key in line}


@pytest.mark.parametrize("output", MADE_BY)
def test_a_stored_output_is_known_by_its_recipe_and_no_key_has_gone(output):
    before = {name: keys_of(name) for name in snapshot(Path()) if name.endswith(("json", "jsonl"))}
    run(*MADE_BY[output].split(), "photos", "-o", output, "--resume")
    assert all(keys <= keys_of(name) for name, keys in before.items())
