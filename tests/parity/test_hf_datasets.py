"""Shards, read by Hugging Face's datasets package from local files."""

import re

import datasets
import numpy as np
import pytest

from support import assert_same, run
from trees import load, make_classes, save


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return make_classes(tmp_path / "in", 8)


def pack(*more):
    return run("pack", "--labels", "dirs", *more, "in", "-o", "out/").stderr


def load_dataset(*args, **options):
    return datasets.load_dataset(*args, **options, cache_dir="cache", split="train")


def assert_holds(dataset, images):
    assert [sample["json"]["name"] for sample in dataset] == list(images)
    for sample, (name, pixels) in zip(dataset, images.items(), strict=True):
        assert sample["cls"] == ["cat", "dog"].index(name.split("/")[0])
        assert_same(np.asarray(sample["png"]), pixels)


def test_a_folder_of_shards(images):
    assert "load_dataset" not in pack("--shard-items", 4)
    assert_holds(load_dataset("out"), images)


def test_a_lone_shard_loads_as_the_warning_says(images):
    advice = re.search(r'load_dataset\("(\w+)", data_files="(.*)"\)', pack())
    assert "shardlist" in load_dataset("out").column_names
    assert_holds(load_dataset(advice[1], data_files=advice[2]), images)


def test_mixed_formats_load_as_the_warning_says(images, tmp_path):
    save(tmp_path / "in/dog/09.jpg")
    advice = re.search(r"add (-f \w+)", pack("--shard-items", 5))
    assert load_dataset("out")[-1]["png"] is None

    assert "load_dataset" not in pack("--shard-items", 5, *advice[1].split())
    assert_holds(load_dataset("out"), {**images, "dog/09.png": load(tmp_path / "in/dog/09.jpg")})
