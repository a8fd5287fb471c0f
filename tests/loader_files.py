"""Small data sets for the tests of the loader, and what the command makes of them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from annotation_files import write_coco
from support import noise, read_json_lines, run
from trees import save

RANDOM = "random-crop --size 8 + flip --horizontal --chance 0.5 + tensorize"
BUCKET = "bucket --size 16 --multiple 4 + tensorize"
TILE = "tile --size 12 + tensorize --dtype u8"
SIZES = [(24, 24), (40, 16), (16, 40), (24, 24), (30, 22)]


def jpeg(size, seed):
    stream = io.BytesIO()
    Image.fromarray(noise(*size, seed=seed)).save(stream, "JPEG")
    return stream.getvalue()


def damaged(data, index):
    """By turns no image at all, and one that fails only while it is decoded."""
    return data[:-60] if index % 2 else b"no image"


def make_items(count, bad=()):
    items = [jpeg(SIZES[i % len(SIZES)], i) for i in range(count)]
    return [damaged(data, i) if i in bad else data for i, data in enumerate(items)]


def make_photos(folder, count, bad=()):
    """Their names, in bytewise order. The first half are cats."""
    names = [f"{'cat' if i < count / 2 else 'dog'}/{i:03}.jpg" for i in range(count)]
    for name, data in zip(names, make_items(count, bad), strict=True):
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(data)
    return names


def make_masks_and_boxes(folder, count):
    """in/, masks/ and boxes.json, with up to two boxes an image."""
    objects = {}
    for i in range(count):
        save(folder / f"in/{i:02}.png", noise(30, 20, seed=i))
        save(folder / f"masks/{i:02}.png", noise(30, 20, 1, seed=i) // 64)
        objects[f"{i:02}.png"] = [{"bbox": [j, i % 5, 20, 12]} for j in range(i % 3)]
    write_coco(folder / "boxes.json", objects, size=(30, 20))


def by_the_command(chain, *words):
    """The arrays of tensorize by name, with its manifest's `names` and `failures`."""
    for old in Path().glob("expected.*"):
        old.unlink()
    assert run(*chain.split(), *words, "-o", "expected.npy", status=None).returncode in (0, 3)
    (pixels,) = [p for p in Path().glob("expected*.npy") if p.name.count(".") == 1 + is_part(words)]
    found = {"images": np.load(pixels)}
    for path in Path().glob(f"{pixels.stem}.*.npy"):
        found[path.name.split(".")[-2]] = np.load(path)
    lines = read_json_lines(f"{pixels}.jsonl")
    rows = [line for line in lines if line["status"] == "ok"]
    for key, member in [("names", "name"), ("suffixes", "suffix"), ("drawn", "drawn")]:
        found[key] = [row.get(member, "") for row in rows]
    found["failures"] = [(x["name"], x["error"]) for x in lines if x["status"] == "failed"]
    return found


def is_part(words):
    return "--part" in words


def joined(batches, key):
    parts = [batch[key] for batch in batches]
    return [x for part in parts for x in part] if type(parts[0]) is list else np.concatenate(parts)


def assert_rows_equal(batches, expected, keys=("images", "names")):
    for key in keys:
        np.testing.assert_array_equal(joined(batches, key), expected[key], key, strict=True)


def assert_batches_equal(batches, expected):
    assert len(batches) == len(expected)
    for batch, twin in zip(batches, expected, strict=True):
        assert batch.keys() == twin.keys()
        for key in batch:
            np.testing.assert_array_equal(batch[key], twin[key], key)
