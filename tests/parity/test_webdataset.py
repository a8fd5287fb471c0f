"""Shards, read and written by the webdataset package."""

import re

import numpy as np
import pytest
import webdataset

from support import assert_same, noise, run
from trees import load, save


def read(folder):
    paths = [str(path) for path in sorted(folder.glob("*.tar"))]
    return list(webdataset.WebDataset(paths, shardshuffle=False).decode("rgb8"))


@pytest.mark.parametrize("more", [[], ["--shuffle"], ["-f", "ppm"]])
def test_webdataset_reads_our_shards(more, tmp_path):
    stems = ["cat/a.b.c", "cat/two words", "dog v1.2/" + "long" * 40, "dog v1.2/é", "emu/x"]
    pixels = {stem: save(tmp_path / "in" / f"{stem}.png", seed=i) for i, stem in enumerate(stems)}
    run("pack", "--labels", "dirs", "--shard-items", 2, *more, "in", "-o", "out/", cwd=tmp_path)

    extension = "ppm" if "ppm" in more else "png"
    samples = read(tmp_path / "out")
    assert [int(sample["__key__"]) for sample in samples] == list(range(len(stems)))
    for sample in samples:
        stem = sample["json"]["name"].removesuffix(f".{extension}")
        assert sample["cls"] == ["cat", "dog v1.2", "emu"].index(stem.split("/")[0])
        assert_same(sample[extension], pixels.pop(stem))
    assert not pixels


def test_mixed_formats_load_as_the_warning_says(tmp_path):
    paths = [tmp_path / "in" / name for name in ("a.jpg", "b.png")]
    for path in paths:
        save(path)
    messages = run("pack", "in", "-o", "out/", cwd=tmp_path).stderr
    shard = str(tmp_path / "out/shard-00000.tar")

    def images(field):
        return list(webdataset.WebDataset(shard, shardshuffle=False).decode("rgb8").to_tuple(field))

    with pytest.raises(ValueError, match="didn't find"):
        images("jpg")
    advice = re.search(r'webdataset needs "(.*)"', messages)[1]
    for (image,), path in zip(images(advice), paths, strict=True):
        assert_same(image, load(path))


@pytest.mark.parametrize("as_stream", [False, True])
def test_we_read_its_shards(as_stream, tmp_path):
    labels = [5, 0, 3]
    images = np.stack([noise(9, 7, seed=label) for label in labels])
    with open(tmp_path / "a.tar", "wb") as file, webdataset.TarWriter(file) as writer:
        for i, label in enumerate(labels):
            writer.write({"__key__": f"{i:06}", "png": images[i], "cls": label, "json": {"a": 1}})

    source = "-" if as_stream else "a.tar"
    command = ["tensorize", "--dtype", "u8", "--layout", "nhwc", "--labels", "dirs", source]
    run(*command, "-o", "x.npy", stdin=(tmp_path / "a.tar").read_bytes(), cwd=tmp_path)
    assert_same(np.load(tmp_path / "x.npy"), images)
    assert np.load(tmp_path / "x.labels.npy").tolist() == labels
