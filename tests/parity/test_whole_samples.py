"""Images with their companions and masks, as webdataset and Hugging Face's datasets meet them."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import webdataset
from PIL import Image

from support import ROOT, assert_same, noise, run
from trees import save, visible

os.environ["HF_HUB_OFFLINE"] = "1"
import datasets  # noqa: E402

COUNT = 6
SIZE = (10, 8)


def resized(pixels, resampling):
    return np.asarray(Image.fromarray(pixels).resize(SIZE, resampling))


@pytest.fixture
def originals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = []
    for i in range(COUNT):
        stem = f"{'ab'[i * 2 // COUNT]}/{i}"
        image = save(tmp_path / f"in/{stem}.png", noise(20 + i, 15, seed=i))
        mask = save(tmp_path / f"masks/{stem}.png", noise(20 + i, 15, 1, seed=i))
        (tmp_path / f"in/{stem}.txt").write_text(f"légende {i}", "utf-8")
        (tmp_path / f"in/{stem}.json").write_text(json.dumps({"n": i}))
        rows.append({"image": image, "mask": mask, "text": f"légende {i}", "label": i * 2 // COUNT})
    return rows


def assert_whole(samples, originals):
    assert sorted(sample["json"]["n"] for sample in samples) == list(range(COUNT))
    for sample in samples:
        original = originals[sample["json"]["n"]]
        assert (sample["txt"], sample["cls"]) == (original["text"], original["label"])
        assert_same(np.asarray(sample["png"]), resized(original["image"], Image.BICUBIC))
        mask = np.asarray(sample["mask.png"].convert("L"))
        assert_same(mask, resized(original["mask"], Image.NEAREST))


def pack(*words, **options):
    run(
        "resize", "--size", "10x8", "+", "pack", "--shard-items", 4, *words, "-o", "out/", **options
    )
    return sorted(f"out/{name}" for name in os.listdir("out") if name.endswith(".tar"))


def in_webdataset(shards):
    return list(webdataset.WebDataset(shards, shardshuffle=False).decode("pil"))


def in_datasets(shards):
    return list(datasets.load_dataset("webdataset", data_files=shards, cache_dir="cache")["train"])


@pytest.mark.parametrize("read", [in_webdataset, in_datasets])
def test_our_shards(read, originals):
    shards = pack("--with", "txt,json", "--masks", "masks", "--labels", "dirs", "--shuffle", "in")
    assert_whole(read(shards), originals)


@pytest.mark.parametrize("source", ["a.tar", "-"])
def test_its_shards_stay_whole(source, originals, tmp_path):
    with open("a.tar", "wb") as file, webdataset.TarWriter(file) as writer:
        for i, row in enumerate(originals):
            images = {"png": row["image"], "mask.png": Image.fromarray(row["mask"])}
            texts = {"txt": row["text"], "cls": row["label"], "json": {"n": i}}
            writer.write({"__key__": f"sample{i}", **images, **texts})
    assert_whole(in_webdataset(pack(source, stdin=(tmp_path / "a.tar").read_bytes())), originals)


def test_a_parquet_dataset_streams_in(originals):
    columns = {"image": datasets.Image(), "mask": datasets.Image()}
    rows = [
        {**row, "n": i, **{name: Image.fromarray(row[name]) for name in columns}}
        for i, row in enumerate(originals)
    ]
    datasets.Dataset.from_list(rows).to_parquet("data.parquet")
    script = [sys.executable, ROOT / "samples/parquet/parquet_to_tar.py", "data.parquet"]
    options = ["--text", "text", "--label", "label", "--mask", "mask", "--json", "n"]
    stream = subprocess.run([*script, *options], stdout=subprocess.PIPE, check=True).stdout
    assert_whole(in_webdataset(pack(stdin=stream)), originals)

    broken = subprocess.run([*script, "no.parquet"], capture_output=True, check=False)
    assert broken.returncode == 1
    assert "cut short" in run("unpack", "-o", "some/", stdin=broken.stdout, status=3).stderr


def test_a_split_is_an_image_folder(originals, tmp_path):
    run("split", "--ratios", "1,1,1", "--labels", "dirs", "--with", "txt", "in", "-o", "sets/")
    sets = datasets.load_dataset("imagefolder", data_dir="sets", cache_dir="cache")
    assert {name: sorted(rows["label"]) for name, rows in sets.items()} == dict.fromkeys(
        ["train", "validation", "test"], [0, 1]
    )
    assert len(visible(tmp_path / "sets")) == 2 * COUNT
