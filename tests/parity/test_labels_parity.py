"""Labels, as Hugging Face's datasets, webdataset and torchvision read them."""

import json
import unicodedata

import datasets
import numpy as np
import pytest
import torchvision
import webdataset

from support import read_json_lines, run
from trees import save

NAMES = ["a.png", "b.png", "sub/c.png"]
LABELS = {"class": [-1, 7, 0], "float": [2.0, 0.1, -3e-5], "multi": [[], [0, 3], [1]]}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def make_image_folder(folder, labels):
    for name in NAMES:
        save(folder / name)
    records = ({"file_name": n, "text": "x", "y": y} for n, y in zip(NAMES, labels, strict=True))
    (folder / "metadata.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))


def options(kind):
    return f"--labels in/metadata.jsonl --label-column y --label-type {kind} in".split()


@pytest.mark.parametrize("kind", LABELS)
def test_metadata_gives_the_labels_that_datasets_finds(kind, tmp_path):
    make_image_folder(tmp_path / "in", LABELS[kind])
    run("tensorize", *options(kind), "-o", "x.npy", cwd=tmp_path)
    theirs = datasets.load_dataset(
        "imagefolder", data_dir=str(tmp_path / "in"), cache_dir=str(tmp_path / "cache")
    )["train"]
    assert [row["label"] for row in read_json_lines(tmp_path / "x.npy.jsonl")] == list(theirs["y"])


@pytest.mark.parametrize("kind", LABELS)
def test_the_loaders_find_a_shards_labels(kind, tmp_path):
    make_image_folder(tmp_path / "in", LABELS[kind])
    run("pack", *options(kind), "-o", "x.tar", cwd=tmp_path)
    shard = str(tmp_path / "x.tar")
    table = datasets.load_dataset("webdataset", data_files=shard, cache_dir=str(tmp_path / "cache"))
    for samples in [table["train"], webdataset.WebDataset(shard, shardshuffle=False).decode()]:
        assert [sample["json"]["label"] for sample in samples] == LABELS[kind]


def test_class_folders_get_torchvisions_ids(tmp_path):
    for folder in ["Zebu", "f", "10", "9", "ü", unicodedata.normalize("NFD", "é")]:
        save(tmp_path / "in" / folder / "1.png")
    run("tensorize", "--labels", "dirs", "in", "-o", "x.npy", cwd=tmp_path)
    theirs = torchvision.datasets.ImageFolder(tmp_path / "in")
    assert json.loads((tmp_path / "x.npy.json").read_text())["classes"] == theirs.classes
    assert np.load(tmp_path / "x.labels.npy").tolist() == theirs.targets
